/* A series is what one thread has of one metric, in order of time: its samples, or its calls. */
#pragma once

#include "render/html/runs.h"
#include "render/html/tables.h"

struct series_output {
	struct page_tables *tables;
	struct strbuf numbers; /* each series' heading, and then its columns */
	size_t count;
	int64_t time_step; /* see merging.h */
};

/* Writes all of the run that passes its filters. `index` is the run's. */
void series_write(struct series_output *output, const struct page_run *run, size_t index);
