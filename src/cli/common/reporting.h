/* What the commands that print tables share. */
#pragma once

#include "cli/common/pager.h"
#include "cli/common/profiles.h"
#include "render/report/sheet.h"

struct table_settings {
	const char *output;
	int format; /* enum report_format */
	uint64_t limit;
	bool all;
};

/* 0 for none. */
uint64_t table_limit(const struct table_settings *settings);

/* True on a terminal, unless NO_COLOR is set. */
bool wants_colour(FILE *file);

/* Colour and a width only if `file` is a terminal, and no width under --full-names. */
struct report_style style_for(FILE *file, enum report_format format, const struct view *view);

/* find_function(), which tells the user if the name could mean several. */
struct error *choose_function(const struct view *view, const char *name, uint32_t *symbol);
