/*
 * The colours of boxes, as 0xRRGGBB. A function's depends on its name and kind alone, so it is the same in
 * every view and profile. All are light enough for LABEL_COLOUR, also when a dark page dims them.
 * viewer/src/rules/colours.ts is the same rule, and tests/rules.tsv holds both to the same examples.
 */
#pragma once

#include "profile/profile.h"

#define LABEL_COLOUR 0x14161a
#define MATCH_COLOUR 0xee82f8 /* of what a search has found */

enum hues {
	HUES_WARM,
	HUES_RED,
	HUES_ORANGE,
	HUES_YELLOW,
	HUES_GREEN,
	HUES_AQUA,
	HUES_BLUE,
	HUES_PURPLE,
	HUES_GREY,
	HUES_COUNT
};

/* Native code is warm, the kernel blue, JIT code green, a script's purple, and a marker grey. */
enum hues hues_of_kind(enum frame_kind kind);
/* The name picks the shade. An inlined call is paler. */
uint32_t hues_colour(enum hues hues, struct str name, bool inlined);
/* The shade in the middle, for boxes too small to tell apart. */
uint32_t hues_middle_colour(enum hues hues);
/* Like hues_colour(), with a hue that the module picks: any but the kernel's. */
uint32_t module_colour(struct str module, struct str name, bool inlined);

static inline uint32_t frame_colour(struct str name, enum frame_kind kind, bool inlined)
{
	return hues_colour(hues_of_kind(kind), name, inlined);
}

/* A comparison has a fixed scale, with this many steps of red for growth and of blue for shrinkage. */
enum { CHANGE_STEPS = 4 };
/* The least change of each step from the first on, in percent of the cost before. */
extern const unsigned change_step_percents[CHANGE_STEPS];
/* From -CHANGE_STEPS to CHANGE_STEPS; 0 for noise and for no change. */
int change_step(double before, double after, bool is_noise);
/* Grey for step 0. */
uint32_t change_colour(int step);
