/* Flame graphs as SVG: one file that reads as a plain image, and zooms and searches where scripts run. */
#pragma once

#include <stdio.h>

#include "analysis/view/view.h"
#include "render/svg/palettes.h"

enum flame_order { ORDER_NAME, ORDER_COST, ORDER_TIME };

/* Start from FLAME_DEFAULTS. The strings are borrowed, and may be NULL. */
struct flame_options {
	const char *title, *subtitle;
	const char *count_name;		       /* in place of the metric's unit */
	uint64_t width, row_height, font_size; /* pixels */
	double min_width;		       /* of a box, in pixels */
	int order;			       /* enum flame_order */
	int palette;			       /* a position in FLAME_PALETTES */
	bool inverted;			       /* merged from the innermost frames; not with ORDER_TIME */
	bool icicle;			       /* the root at the top */
	bool thread_names;		       /* a box for each name of a thread, above the root */
};

#define FLAME_DEFAULTS .width = 1200, .row_height = 17, .font_size = 11, .min_width = 0.1

/* A usage error for options that cannot be drawn. */
struct error *flame_options_check(const struct flame_options *options);

/* Errors of `out` are the caller's to check. */
void flame_write(const struct view *view, const struct flame_options *options, FILE *out);

/* Boxes are as wide as in `after` and coloured by their change. Call paths that only `before` has stand apart
 * at the right. `normalize` scales `before` to the total of `after`. Needs a title. Not `inverted`, nor with
 * ORDER_TIME. */
void flame_write_diff(const struct view *before, const struct view *after, bool normalize,
		      const struct flame_options *options, FILE *out);
