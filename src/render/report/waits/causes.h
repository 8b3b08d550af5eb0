/* The tables that stand in for that of functions under the metrics waker, lock-wait and lock-blame. */
#pragma once

#include "render/report/report.h"

/* False, with nothing written, under any other metric. The header comes first. */
bool causes_write_text(const struct view *view, const struct report_options *options, FILE *out);
/* The member "wakers" or "locks"; nothing under any other metric. */
void causes_write_json(const struct view *view, const struct report_options *options,
		       struct json_writer *json);
