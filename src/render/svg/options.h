/* How a flame graph is to look. */
#pragma once

#include "analysis/view/view.h"
#include "render/svg/palettes.h"

enum flame_order { ORDER_NAME, ORDER_COST, ORDER_TIME };

/* Start from FLAME_DEFAULTS. The strings are borrowed, and may be NULL. */
struct flame_options {
	const char *title, *subtitle;
	const char *count_name;		       /* in place of the metric's unit */
	uint64_t width, row_height, font_size; /* pixels */
	uint64_t max_height;		       /* of the plain image, in pixels */
	double min_width;		       /* of a box, in pixels */
	int order;			       /* enum flame_order */
	int palette;			       /* a position in FLAME_PALETTES */
	bool inverted;			       /* merged from the innermost frames; not with ORDER_TIME */
	bool icicle;			       /* the root at the top */
	bool thread_names;		       /* a box for each name of a thread, above the root */
};

#define FLAME_DEFAULTS .width = 1200, .row_height = 17, .font_size = 11, .max_height = 1200

/* A usage error for options that cannot be drawn. */
struct error *flame_options_check(const struct flame_options *options);

/* Whether `count_name` gives another name to a unit that the input states. Plain counts state none. */
bool flame_relabels_unit(const struct view *view, const struct flame_options *options);
