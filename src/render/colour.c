#include "render/colour.h"

#include <math.h>

/* In degrees and percent. */
struct shades {
	double hue, hue_span, saturation, lightness;
};

static const struct shades shades_of_hues[HUES_COUNT] = {
	[HUES_WARM] = {6, 40, 90, 65},	  [HUES_RED] = {354, 16, 82, 69},    [HUES_ORANGE] = {24, 12, 92, 60},
	[HUES_YELLOW] = {46, 12, 78, 58}, [HUES_GREEN] = {95, 45, 52, 60},   [HUES_AQUA] = {168, 22, 56, 58},
	[HUES_BLUE] = {202, 22, 74, 70},  [HUES_PURPLE] = {256, 24, 66, 75}, [HUES_GREY] = {220, 0, 8, 78},
};

enum hues hues_of_kind(enum frame_kind kind)
{
	static const enum hues hues[FRAME_KIND_COUNT] = {[FRAME_KERNEL] = HUES_BLUE,
							 [FRAME_JIT] = HUES_GREEN,
							 [FRAME_SCRIPT] = HUES_PURPLE,
							 [FRAME_MARKER] = HUES_GREY};
	return hues[kind];
}

/* FNV-1a, with its bits mixed so that names that differ only at the end still look unlike. */
static uint32_t name_hash(struct str name)
{
	uint32_t hash = 0x811c9dc5;
	for (size_t i = 0; i < name.len; i++)
		hash = (hash ^ (unsigned char)name.ptr[i]) * 0x01000193;
	return (hash ^ hash >> 15) * 0x2c1b3c6d >> 16;
}

/* The conversion that CSS specifies. */
static uint32_t from_hsl(double hue, double saturation, double lightness)
{
	static const unsigned phases[] = {0, 8, 4};
	double chroma = saturation * fmin(lightness, 100 - lightness) / 100;
	uint32_t colour = 0;
	for (size_t i = 0; i < ARRAY_LEN(phases); i++) {
		double k = fmod(phases[i] + hue / 30, 12);
		double level = lightness - chroma * fmax(-1, fmin(fmin(k - 3, 9 - k), 1));
		colour = colour << 8 | (uint32_t)lround(2.55 * level);
	}
	return colour;
}

static uint32_t pick_shade(struct shades shades, uint32_t hash, bool inlined)
{
	enum { LIGHTNESS_SPAN = 8, INLINED_LIGHTNESS = 82 };
	double lighter = LIGHTNESS_SPAN * (double)(hash >> 8) / 0xff;
	return from_hsl(shades.hue + shades.hue_span * (double)(hash & 0xff) / 0xff, shades.saturation,
			inlined ? INLINED_LIGHTNESS + lighter / 2 : shades.lightness + lighter);
}

uint32_t hues_colour(enum hues hues, struct str name, bool inlined)
{
	return pick_shade(shades_of_hues[hues], hues == HUES_GREY ? 0 : name_hash(name), inlined);
}

uint32_t hues_middle_colour(enum hues hues)
{
	return pick_shade(shades_of_hues[hues], 0x8080, false);
}

uint32_t module_colour(struct str module, struct str name, bool inlined)
{
	double hue = shades_of_hues[HUES_BLUE].hue + 50 + name_hash(module) % 285;
	return pick_shade((struct shades){hue, 6, 62, 74}, name_hash(name), inlined);
}

const unsigned change_step_percents[CHANGE_STEPS] = {0, 10, 25, 50};

int change_step(double before, double after, bool is_noise)
{
	int step = 0;
	if (is_noise || before == after)
		return step;
	while (step < CHANGE_STEPS && 100 * fabs(after - before) >= change_step_percents[step] * fabs(before))
		step++;
	return after > before ? step : -step;
}

uint32_t change_colour(int step)
{
	static const uint32_t colours[2 * CHANGE_STEPS + 1] = {
		0x5c9df2, 0x85b7f5, 0xaccef7, 0xcfe0f5, 0xdcdcdc, 0xf6d7d2, 0xf9b9af, 0xf8968a, 0xf56e61};
	return colours[step + CHANGE_STEPS];
}
