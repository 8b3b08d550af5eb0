#include "formats/ledger.h"

#include "base/map.h"
#include "formats/export.h"

static uint32_t add_column(struct ledger *ledger, const char *name, const char *unit, unsigned decimals)
{
	char *whole_unit = xasprintf("%s%s", decimals ? MILLIONTHS_PREFIX : "", unit);
	return (uint32_t)vec_push(&ledger->columns, (struct ledger_column){name, whole_unit});
}

struct row_index {
	struct map owners, rows; /* an owner is a thread with a set of labels */
};

static void row_index_deinit(struct row_index *index)
{
	map_deinit(&index->owners);
	map_deinit(&index->rows);
}

static uint32_t row_for(struct ledger *ledger, struct row_index *index, struct tally tally)
{
	uint32_t owner = map_number(&index->owners, id_pair(tally.thread, tally.value));
	uint32_t row = map_number(&index->rows, id_pair(owner, tally.stack));
	if (row == ledger->rows.len) {
		vec_push(&ledger->rows, tally);
		vec_resize(&ledger->costs, ledger->rows.len * ledger->columns.len, 0);
	}
	return row;
}

/* Gives the column of each metric but the view's, or 0. The caller frees them. */
static uint32_t *add_columns(struct ledger *ledger, const struct view *view)
{
	const struct profile *profile = view->profile;
	add_column(ledger, view->metric == NO_ID ? "samples" : view->metric_name, view->unit, view->decimals);
	uint32_t *column_of = xcalloc(profile->metrics.len, sizeof *column_of);
	for (uint32_t i = 0; i < profile->metrics.len; i++) {
		const struct metric *metric = &profile->metrics.data[i];
		if (export_includes_metric(view, i))
			column_of[i] = add_column(ledger, profile_string(profile, metric->name),
						  profile_string(profile, metric->unit), metric->decimals);
	}
	return column_of;
}

/* The view's tallies know no labels, so by labels its own metric is summed anew like the others. */
static void fill(struct ledger *ledger, const struct view *view, bool by_labels)
{
	*ledger = (struct ledger){0};
	AUTO(free) uint32_t *column_of = add_columns(ledger, view);
	SCOPED(row_index_deinit) struct row_index index = {0};
	if (!by_labels)
		vec_foreach (tally, &view->tallies)
			*ledger_costs(ledger, row_for(ledger, &index, *tally)) = tally->self;
	vec_foreach (sample, &view->profile->samples) {
		bool is_first_column = by_labels && sample->metric == view->metric;
		uint32_t stack = is_first_column || column_of[sample->metric]
					 ? view_sample_stack(view, sample)
					 : NO_ID;
		if (stack == NO_ID)
			continue;
		struct tally key = {
			.thread = sample->thread, .stack = stack, .value = by_labels ? sample->labels : 0};
		uint32_t row = row_for(ledger, &index, key);
		ledger_costs(ledger, row)[column_of[sample->metric]] +=
			is_first_column ? view_sample_cost(view, sample) : view_sample_weight(view, sample);
		ledger->rows.data[row].samples += is_first_column ? sample_count(view->profile, sample) : 0;
	}
}

void ledger_init(struct ledger *ledger, const struct view *view)
{
	fill(ledger, view, false);
}

void ledger_init_by_labels(struct ledger *ledger, const struct view *view)
{
	fill(ledger, view, view->profile->labels.len && !view->is_trace);
}

void ledger_deinit(struct ledger *ledger)
{
	vec_foreach (column, &ledger->columns)
		free(column->unit);
	vec_deinit(&ledger->columns);
	vec_deinit(&ledger->rows);
	vec_deinit(&ledger->costs);
}
