/* The table of who waited in what, which stands in for or beside the table of functions. */
#pragma once

#include "render/report/report.h"

/* At most `limit` rows, unless that is 0. Nothing if the view has no waits. */
void wait_rows_write_text(const struct view *view, const struct report_options *options, uint64_t limit,
			  FILE *out);
/* The member "waits", if there are any. */
void wait_rows_write_json(const struct view *view, const struct report_options *options,
			  struct json_writer *json);
