#include "analysis/waits/lock_table.h"

#include "analysis/view/metrics.h"
#include "analysis/view/own_code.h"
#include "analysis/view/wait_tracker.h"
#include "base/map.h"
#include "profile/labels.h"

bool view_is_of_locks(const struct view *view)
{
	return strcmp(view->metric_name, METRIC_LOCK_WAIT) == 0 ||
	       strcmp(view->metric_name, METRIC_LOCK_BLAME) == 0;
}

static struct lock_row *row_for(struct lock_table *table, struct map index[], struct lock_row row)
{
	uint32_t *at = map_slot(&index[row.role], id_pair(row.lock, row.symbol));
	if (*at == NO_ID)
		*at = (uint32_t)vec_push(&table->rows, row);
	return &table->rows.data[*at];
}

static int compare_rows(const void *left, const void *right, void *context)
{
	(void)context;
	const struct lock_row *a = left, *b = right;
	const int verdicts[] = {COMPARE(b->lock_total, a->lock_total), COMPARE(a->lock, b->lock),
				COMPARE(a->role, b->role), COMPARE(b->total, a->total),
				COMPARE(a->symbol, b->symbol)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

void lock_table_init(struct lock_table *table, const struct view *view)
{
	*table = (struct lock_table){0};
	const struct profile *profile = view->profile;
	uint32_t waits = metric_find(profile, METRIC_LOCK_WAIT),
		 blame = metric_find(profile, METRIC_LOCK_BLAME);
	uint32_t name = label_name(profile, LABEL_LOCK);
	AUTO(free) struct own_place *places = own_places(view);
	struct map index[LOCK_HOLDER + 1] = {0};
	SCOPED(wait_tracker_deinit) struct wait_tracker tracker = {0};
	vec_foreach (sample, &profile->samples) {
		const struct label *lock = sample->metric == waits || sample->metric == blame
						   ? label_find(profile, sample->labels, name)
						   : NULL;
		uint32_t stack = lock ? view_sample_stack(view, sample) : NO_ID;
		if (stack == NO_ID)
			continue;
		/* A holder that ended in a tail call of the unlock may have left no frame. */
		bool is_missing = sample->metric == blame && places[stack].is_all_standard;
		int64_t time = view_sample_weight(view, sample);
		struct lock_row *row = row_for(
			table, index,
			(struct lock_row){.lock = lock->text,
					  .symbol = is_missing ? 0 : own_symbol(view, places, stack),
					  .role = sample->metric == waits ? LOCK_WAITER : LOCK_HOLDER});
		row->total += time;
		bool started =
			sample->metric == waits && wait_tracker_add(&tracker, profile, sample) == WAIT_STARTS;
		row->waits += started;
		row = row_for(table, index, (struct lock_row){.lock = lock->text, .role = LOCK_ITSELF});
		row->waits += started;
		row->total += sample->metric == view->metric ? time : 0;
		table->total += sample->metric == view->metric ? time : 0;
	}
	vec_foreach (row, &table->rows)
		row->lock_total = table->rows.data[map_get(&index[LOCK_ITSELF], id_pair(row->lock, 0))].total;
	for (size_t i = 0; i < ARRAY_LEN(index); i++)
		map_deinit(&index[i]);
	vec_sort(&table->rows, compare_rows, NULL);
}

void lock_table_deinit(struct lock_table *table)
{
	vec_deinit(&table->rows);
}
