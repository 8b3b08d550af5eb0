#include "render/svg/colours.h"

#include <math.h>

enum family { WARM, RED, ORANGE, YELLOW, GREEN, AQUA, BLUE, PURPLE, GREY };

/* In degrees and percent. Each is light enough for dark text. */
static const struct shades {
	double hue, hue_span, saturation, lightness;
} families[] = {
	[WARM] = {6, 40, 90, 60},    [RED] = {354, 16, 82, 65},	   [ORANGE] = {24, 12, 92, 55},
	[YELLOW] = {46, 12, 78, 56}, [GREEN] = {95, 45, 52, 56},   [AQUA] = {168, 22, 56, 56},
	[BLUE] = {202, 22, 74, 66},  [PURPLE] = {265, 35, 62, 71}, [GREY] = {220, 0, 8, 78},
};

static bool has(struct str name, const char *part)
{
	return str_find(name, str_from(part)) != NULL;
}

/* These guess at the language of a frame that the input does not mark. */

static enum family java_family(struct str name)
{
	if (has(name, "/") || has(name, ":::") || str_starts_with(name, STR("java.")))
		return GREEN;
	return has(name, "::") ? YELLOW : RED;
}

static enum family js_family(struct str name)
{
	if (has(name, "::"))
		return YELLOW;
	if (has(name, ".js"))
		return GREEN;
	return has(name, ":") ? AQUA : RED;
}

static enum family perl_family(struct str name)
{
	if (has(name, "::"))
		return YELLOW;
	return has(name, "Perl") || has(name, ".pl") ? GREEN : RED;
}

static enum family chain_family(struct str name)
{
	return str_ends_with(name, STR("_[w]")) ? AQUA : BLUE;
}

static const struct palette {
	enum family user, kernel, jit;
	bool by_module;
	enum family (*guess)(struct str name); /* in place of `user` */
} palettes[] = {
	{.user = WARM, .kernel = BLUE, .jit = GREEN},			       /* hot */
	{.user = WARM, .kernel = BLUE, .jit = GREEN, .by_module = true},       /* module */
	{.user = RED, .kernel = ORANGE, .jit = GREEN, .guess = java_family},   /* java */
	{.user = RED, .kernel = ORANGE, .jit = GREEN, .guess = js_family},     /* js */
	{.user = RED, .kernel = ORANGE, .jit = GREEN, .guess = perl_family},   /* perl */
	{.user = GREEN, .kernel = ORANGE, .jit = AQUA},			       /* mem */
	{.user = BLUE, .kernel = PURPLE, .jit = GREEN},			       /* io */
	{.user = AQUA, .kernel = PURPLE, .jit = GREEN},			       /* wakeup */
	{.user = BLUE, .kernel = PURPLE, .jit = GREEN, .guess = chain_family}, /* chain */
	{.user = RED, .kernel = BLUE, .jit = GREEN},			       /* red */
	{.user = GREEN, .kernel = BLUE, .jit = YELLOW},			       /* green */
	{.user = BLUE, .kernel = PURPLE, .jit = GREEN},			       /* blue */
	{.user = AQUA, .kernel = PURPLE, .jit = GREEN},			       /* aqua */
	{.user = YELLOW, .kernel = BLUE, .jit = GREEN},			       /* yellow */
	{.user = PURPLE, .kernel = BLUE, .jit = GREEN},			       /* purple */
	{.user = ORANGE, .kernel = BLUE, .jit = GREEN},			       /* orange */
};

/* The conversion that CSS specifies. */
static uint32_t from_hsl(double hue, double saturation, double lightness)
{
	static const unsigned phases[] = {0, 8, 4};
	double chroma = saturation * fmin(lightness, 100 - lightness) / 100;
	uint32_t colour = 0;
	for (size_t i = 0; i < ARRAY_LEN(phases); i++) {
		double k = fmod(phases[i] + hue / 30, 12);
		colour =
			colour << 8 |
			(uint32_t)lround(2.55 * (lightness - chroma * fmax(-1, fmin(fmin(k - 3, 9 - k), 1))));
	}
	return colour;
}

static enum family family_of(const struct palette *palette, const struct box *box)
{
	if (box->kind == FRAME_MARKER || str_equal(box->name, STR("-")) || str_equal(box->name, STR("--")))
		return GREY;
	if (box->kind != FRAME_USER)
		return box->kind == FRAME_KERNEL ? palette->kernel : palette->jit;
	return palette->guess ? palette->guess(box->name) : palette->user;
}

uint32_t palette_colour(int palette, const struct box *box, struct str module)
{
	enum { LIGHTNESS_SPAN = 9, INLINED_LIGHTNESS = 81 };
	enum family family = family_of(&palettes[palette], box);
	struct shades shades = families[family];
	if (palettes[palette].by_module && family == WARM && module.len) {
		/* Any hue but the kernel's. */
		double hue = families[BLUE].hue + 50 + (double)(hash_bytes(module) % 285);
		shades = (struct shades){hue, 6, 62, 64};
	}
	uint64_t hash = family == GREY ? 0 : hash_bytes(box->name);
	double lightness = box->inlined ? INLINED_LIGHTNESS : shades.lightness;
	return from_hsl(shades.hue + shades.hue_span * (double)(hash & 0xff) / 0xff, shades.saturation,
			lightness + LIGHTNESS_SPAN * (double)(hash >> 8 & 0xff) / 0xff / (1 + box->inlined));
}

uint32_t change_colour(double change)
{
	double strength = sqrt(fabs(change));
	return from_hsl(change > 0 ? 4 : 212, 88 * fmin(1, 5 * strength), 90 - 28 * strength);
}
