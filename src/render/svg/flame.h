/* Flame graphs as SVG: one file that reads as a plain image, and zooms and searches where scripts run. */
#pragma once

#include <stdio.h>

#include "analysis/view.h"

/* The words of --palette, in the order of enum flame_palette. */
#define FLAME_PALETTES "hot|mem|io|wakeup|java|js|perl|module|red|green|blue|aqua|yellow|purple|orange"

enum flame_order { ORDER_NAME, ORDER_COST, ORDER_TIME };

/* Zero-initialized gives the defaults. All borrowed. */
struct flame_options {
	const char *title, *subtitle;
	const char *source; /* the input's name, for the default title */
	const char *unit;   /* in place of the metric's */
	uint64_t width, row_height, font_size; /* pixels */
	double min_width;		       /* of a box in pixels; negative for all boxes */
	int order;			       /* enum flame_order */
	int palette;			       /* a position in FLAME_PALETTES */
	bool inverted;			       /* merged from the innermost frames, to show callers */
	bool icicle;			       /* the root at the top */
};

/* Errors of `out` are the caller's to check. */
void flame_write(const struct view *view, const struct flame_options *options, FILE *out);

/* Boxes are as wide as in `after` and coloured by their change. Call paths that only `before` has stand apart
 * at the right. `normalize` scales `before` to the total of `after`. */
void flame_write_diff(const struct view *before, const struct view *after, bool normalize,
		      const struct flame_options *options, FILE *out);
