/* The end of a trace's report on one function: its statistics in full, a histogram and the slowest calls.
 * They cover all the threads of the view. */
#pragma once

#include "render/report/sheet.h"

void call_detail_write_text(const struct view *view, uint32_t symbol, const struct report_style *style,
			    FILE *out);
void call_detail_write_json(const struct view *view, uint32_t symbol, struct json_writer *json);
