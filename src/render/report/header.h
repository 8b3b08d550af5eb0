/* What stands above every report: the metric and its total, what the filters left out, and what to doubt. */
#pragma once

#include "render/report/sheet.h"

/* "cpu-clock, 1.23 s in 1230 samples" */
void header_add_totals(struct strbuf *out, const struct view *view);
/* The options that left something out, printable and as they would be typed; nothing if there are none. */
void header_add_filters(struct strbuf *out, const struct view *view, const char *separator);
/* Truncated stacks, lost samples and the like, each after "; ". */
void header_add_cautions(struct strbuf *out, const struct view *view);

/* `title` may hold any bytes. */
void header_write_text(const struct view *view, const char *title, const struct report_style *style,
		       FILE *out);
/* Members of the object that is open. */
void header_write_json(const struct view *view, struct json_writer *json);
