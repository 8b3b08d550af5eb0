/* What `cairn report` writes: a table, a call tree, or one function with its callers and callees. */
#pragma once

#include "analysis/tables/cost_table.h"
#include "analysis/trees/call_tree.h"
#include "render/report/sheet.h"

/* In the order of the words of --statistics. */
enum statistics { STATISTICS_DURATION, STATISTICS_SELF, STATISTICS_BOTH, STATISTICS_NONE };

enum { NO_TREE = -1 };

struct report_options {
	const char *title;
	struct report_style style;
	const struct view *per; /* unless NULL, a second metric that a table shows and divides by */
	int grouping;		/* enum grouping */
	int order;		/* enum row_order */
	int direction;		/* enum tree_direction, or NO_TREE */
	int statistics;		/* enum statistics: what text shows of a trace's calls */
	uint32_t symbol;	/* the function to look at, or 0 */
	bool is_plain;		/* the user chose no grouping or order, so waits are shown by who waited */
	bool is_brief;		/* the user chose no length, so a long table ends where the self cost does */
	bool fractal;		/* a tree's percentages are of the parent */
	double min_percent;	/* of the whole; what has less is left out */
	uint64_t longest;	/* how many single calls or waits to list */
	uint64_t limit;		/* of a table's rows; 0 for none */
};

void report_write_table(const struct view *view, const struct report_options *options, FILE *out);
void report_write_longest(const struct view *view, const struct report_options *options, FILE *out);
void report_write_tree(const struct view *view, const struct report_options *options, FILE *out);
void report_write_function(const struct view *view, const struct report_options *options, FILE *out);
