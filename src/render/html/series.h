/* A series is what one thread has of one metric, in order of time: its samples, or its calls. */
#pragma once

#include "base/json_writer.h"
#include "render/html/tables.h"

struct series_output {
	struct page_tables *tables;
	struct json_writer *json; /* within an array, which gains an object for each series */
	struct strbuf *numbers;	  /* gains the columns of each */
	const struct view *main;  /* whose metrics are the page's */
};

/* Writes all that passes the view's filters. A view other than the main one is the "before" of a diff. */
void series_write_all(const struct series_output *output, const struct view *view);
/* The main view's metric that `metric` is shown as, or NO_ID. A diff's two chosen metrics always pair up;
 * the others do if they are alike. */
uint32_t series_page_metric(const struct view *main, const struct view *view, uint32_t metric);
