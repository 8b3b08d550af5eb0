/*
 * The viewer's page: one HTML file that holds the viewer and the data, and needs nothing else.
 *
 * A page has all the metrics of its profile under the view's filters, and opens on the view's own metric.
 */
#pragma once

#include <stdio.h>

#include "analysis/annotate/source_file.h"
#include "analysis/diff/comparison.h"

struct html_options {
	const char *title; /* any bytes; usually the input's name */
	bool embed_source; /* put the hot source files in the page */
	struct source_paths sources;
	double time_step; /* the seconds within which samples are merged; 0 merges only those of a long
			     recording */
};

/* Errors of `file` are the caller's to check. */
void html_write(const struct view *view, const struct html_options *options, FILE *file);
/* The same viewer, coloured by the change. */
void html_write_diff(const struct comparison *comparison, const struct html_options *options, FILE *file);
