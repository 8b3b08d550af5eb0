/*
 * The viewer's page: one HTML file that holds the viewer and the data, and needs nothing else.
 *
 * A page has all the metrics of its profile under the view's filters, and opens on the view's own metric.
 */
#pragma once

#include <stdio.h>

#include "analysis/annotate/source_file.h"
#include "analysis/view/view.h"

struct html_options {
	const char *title; /* any bytes; usually the input's name */
	bool embed_source; /* put the hot source files in the page */
	struct source_paths sources;
	bool normalize; /* in a diff: compare shares, as if both totals were the one after */
};

/* Errors of `file` are the caller's to check. */
void html_write(const struct view *view, const struct html_options *options, FILE *file);
/* The same viewer, coloured by the change from `before` to `after`. */
void html_write_diff(const struct view *before, const struct view *after, const struct html_options *options,
		     FILE *file);
