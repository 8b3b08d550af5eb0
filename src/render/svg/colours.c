#include "render/svg/colours.h"

#include <math.h>

enum family { WARM, RED, ORANGE, YELLOW, GREEN, AQUA, BLUE, PURPLE, GREY };

/* In degrees and percent. Each is light enough for dark text. */
static const struct shades {
	double hue, hue_span, saturation, lightness;
} families[] = {
	[WARM] = {6, 40, 90, 60},  [RED] = {354, 16, 82, 65},  [ORANGE] = {24, 12, 92, 55},
	[YELLOW] = {46, 12, 78, 56}, [GREEN] = {95, 45, 52, 56}, [AQUA] = {168, 22, 56, 56},
	[BLUE] = {202, 22, 74, 66}, [PURPLE] = {265, 35, 62, 71}, [GREY] = {220, 0, 8, 78},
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
	enum family (*guess)(struct str name); /* in place of `user` */
	bool by_module;
} palettes[] = {
	{WARM, BLUE, GREEN, NULL, false},	   /* hot */
	{WARM, BLUE, GREEN, NULL, true},	   /* module */
	{RED, ORANGE, GREEN, java_family, false},  /* java */
	{RED, ORANGE, GREEN, js_family, false},	   /* js */
	{RED, ORANGE, GREEN, perl_family, false},  /* perl */
	{GREEN, ORANGE, AQUA, NULL, false},	   /* mem */
	{BLUE, PURPLE, GREEN, NULL, false},	   /* io */
	{AQUA, PURPLE, GREEN, NULL, false},	   /* wakeup */
	{BLUE, PURPLE, GREEN, chain_family, false}, /* chain */
	{RED, BLUE, GREEN, NULL, false},
	{GREEN, BLUE, YELLOW, NULL, false},
	{BLUE, PURPLE, GREEN, NULL, false},
	{AQUA, PURPLE, GREEN, NULL, false},
	{YELLOW, BLUE, GREEN, NULL, false},
	{PURPLE, BLUE, GREEN, NULL, false},
	{ORANGE, BLUE, GREEN, NULL, false},
};

/* The conversion that CSS specifies. */
static uint32_t from_hsl(double hue, double saturation, double lightness)
{
	static const unsigned phases[] = {0, 8, 4};
	double chroma = saturation * fmin(lightness, 100 - lightness) / 100;
	uint32_t colour = 0;
	for (size_t i = 0; i < ARRAY_LEN(phases); i++) {
		double k = fmod(phases[i] + hue / 30, 12);
		colour = colour << 8 | (uint32_t)lround(2.55 * (lightness - chroma * fmax(-1, fmin(fmin(k - 3, 9 - k), 1))));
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
