/* What the writers of other tools' formats share. */
#pragma once

#include "analysis/view/view.h"

#define EXPORTER "cairn"

/* For each symbol of the view, the one source file that stands for it, as a string, and the line where it
 * starts there. The caller frees them. */
struct symbol_place {
	uint32_t file, line;
};
NEVER_NULL struct symbol_place *export_sources(const struct view *view);

/* The frame's line, or 0 if that is in another file than the one of its symbol. */
static inline uint32_t export_line(const struct symbol_place *source, const struct frame *frame)
{
	return frame->file == source->file ? frame->line : 0;
}

/* Whether a format that has room for several metrics gets this one, beside the view's own. */
bool export_includes_metric(const struct view *view, uint32_t metric);
NEVER_NULL struct error *export_negative_error(const char *format);

/* The times that the view shows, in its profile's own: those of its samples, or else of its recording, or 0.
 */
struct interval export_times(const struct view *view);
/* A metric's name as servers for profiles take it: "cpu" for a clock, and else with only letters, digits and
 * underscores. The caller frees it. */
NEVER_NULL char *export_type_name(const char *metric, const char *unit);
