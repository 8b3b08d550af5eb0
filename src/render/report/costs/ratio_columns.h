/* A second metric beside a table's own, and the ratio of the two, such as instructions for each cycle. */
#pragma once

#include "render/report/costs/columns.h"

#define RATIO_COLUMNS                                                                     \
	(COLUMN_BIT(AT_PER_SELF) | COLUMN_BIT(AT_SELF_RATIO) | COLUMN_BIT(AT_PER_TOTAL) | \
	 COLUMN_BIT(AT_TOTAL_RATIO))

/* Zero-initialized has no second metric. */
struct ratios {
	struct cost_table divisors;
	struct strset keys; /* numbered as those rows are */
	struct strbuf key;
};

/* `per` differs from the table's view in nothing but its metric. */
void ratios_init(struct ratios *ratios, const struct view *per, enum grouping grouping);
void ratios_deinit(struct ratios *ratios);

/* For a row of a table of `view`. */
void ratios_fill(struct ratios *ratios, const struct view *view, const struct cost_row *row,
		 struct cell *cells);
void ratios_add_legend(const struct ratios *ratios, const struct view *view, struct strbuf *footer);
void ratios_write_json(const struct ratios *ratios, const struct view *view, struct json_writer *json);
