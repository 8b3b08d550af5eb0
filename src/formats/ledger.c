#include "formats/ledger.h"

#include "base/map.h"
#include "formats/export.h"

static uint32_t add_column(struct ledger *ledger, const char *name, const char *unit, unsigned decimals)
{
	char *whole_unit = xasprintf("%s%s", decimals ? MILLIONTHS_PREFIX : "", unit);
	return (uint32_t)vec_push(&ledger->columns, (struct ledger_column){name, whole_unit});
}

static uint32_t row_for(struct ledger *ledger, struct map *index, struct tally tally)
{
	uint32_t row = map_number(index, id_pair(tally.thread, tally.stack));
	if (row == ledger->rows.len) {
		vec_push(&ledger->rows, tally);
		vec_resize(&ledger->costs, ledger->rows.len * ledger->columns.len, 0);
	}
	return row;
}

void ledger_init(struct ledger *ledger, const struct view *view)
{
	const struct profile *profile = view->profile;
	*ledger = (struct ledger){0};
	add_column(ledger, view->metric == NO_ID ? "samples" : view->metric_name, view->unit, view->decimals);
	AUTO(free) uint32_t *column_of = xcalloc(profile->metrics.len, sizeof *column_of);
	for (uint32_t i = 0; i < profile->metrics.len; i++) {
		const struct metric *metric = &profile->metrics.data[i];
		if (export_includes_metric(view, i))
			column_of[i] = add_column(ledger, profile_string(profile, metric->name),
						  profile_string(profile, metric->unit), metric->decimals);
	}

	SCOPED(map_deinit) struct map index = {0};
	vec_foreach (tally, &view->tallies)
		*ledger_costs(ledger, row_for(ledger, &index, *tally)) = tally->self;
	vec_foreach (sample, &profile->samples) {
		uint32_t stack = column_of[sample->metric] ? view_sample_stack(view, sample) : NO_ID;
		if (stack == NO_ID)
			continue;
		uint32_t row =
			row_for(ledger, &index, (struct tally){.thread = sample->thread, .stack = stack});
		ledger_costs(ledger, row)[column_of[sample->metric]] += view_sample_weight(view, sample);
	}
}

void ledger_deinit(struct ledger *ledger)
{
	vec_foreach (column, &ledger->columns)
		free(column->unit);
	vec_deinit(&ledger->columns);
	vec_deinit(&ledger->rows);
	vec_deinit(&ledger->costs);
}
