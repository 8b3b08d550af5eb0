/* What a page says of its metrics, and of how each run sampled them. */
#pragma once

#include "base/json_writer.h"
#include "render/html/runs.h"

/* These write the members "metrics" and "runs". A diff has several runs, and the metrics are those of `main`.
 */
void page_write_metrics(struct json_writer *json, const struct view *main, const struct page_run *runs,
			size_t count);
void page_write_runs(struct json_writer *json, const struct view *main, const struct page_run *runs,
		     size_t count);
