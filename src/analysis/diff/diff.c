#include "analysis/diff/diff.h"

#include <math.h>

#include "base/map.h"

/* For each row, a cost in each run. */
struct sums {
	VEC(struct run_cost) self, total;
	struct map index;
};

static void sums_deinit(struct sums *sums)
{
	vec_deinit(&sums->self);
	vec_deinit(&sums->total);
	map_deinit(&sums->index);
}

static uint32_t matching_row(struct diff *diff, struct map *index, const struct view *view,
			     const struct cost_row *row)
{
	struct str name = row->name, thread_name = STR("");
	if (row->thread != NO_ID && diff->grouping <= BY_PROCESS) {
		const struct thread *thread = &view->profile->threads.data[row->thread];
		uint32_t string = diff->grouping == BY_PROCESS ? view->process_name_of_thread[row->thread]
							       : thread->name;
		thread_name = string ? profile_str(view->profile, string) : STR(UNKNOWN_NAME);
	}
	if (diff->grouping == BY_THREAD || diff->grouping == BY_PROCESS) {
		name = thread_name;
		thread_name = STR("");
	}
	/* Several functions can have one line, and their totals must not be added. */
	SCOPED(strbuf_deinit) struct strbuf line = {0};
	if (diff->grouping == BY_LINE) {
		strbuf_printf(&line, "%.*s %.*s", STR_ARG(name),
			      STR_ARG(view->symbols.data[row->symbol].name));
		name = strbuf_str(&line);
	}
	uint32_t name_id = strset_add(&diff->names, name), thread_id = strset_add(&diff->names, thread_name);
	uint32_t number = map_number(index, id_pair(thread_id, name_id));
	if (number == diff->rows.len)
		vec_push(&diff->rows, (struct diff_row){.name = diff->names.items.data[name_id],
							.thread = diff->names.items.data[thread_id]});
	return number;
}

static void add_cost(struct run_cost *sum, cost_t cost, cost_t squares)
{
	sum->cost += cost;
	sum->squares += squares;
}

static void add_run(struct diff *diff, struct sums *sums, size_t run)
{
	const struct view *view = &diff->comparison->runs.data[run].squared;
	enum side side = comparison_side(diff->comparison, run);
	size_t runs = diff->comparison->runs.len;
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, diff->grouping, view->options.per_thread);
	if (view_may_be_inexact(view))
		cost_table_add_call_stats(&table);
	vec_foreach (row, &table.rows) {
		if (!row->self && !row->total && !row->calls)
			continue;
		uint32_t number = matching_row(diff, &sums->index, view, row);
		vec_resize(&sums->self, diff->rows.len * runs, 0);
		vec_resize(&sums->total, diff->rows.len * runs, 0);
		add_cost(&sums->self.data[number * runs + run], row->self, row->self_samples);
		add_cost(&sums->total.data[number * runs + run], row->total, row->samples);
		struct diff_row *all = &diff->rows.data[number];
		all->is_present[side] = true;
		all->kind = row->symbol == NO_ID ? FRAME_USER : row->kind;
		all->calls[side] += row->calls;
		all->is_inexact |= row->stats && call_stats_are_inexact(row->stats);
	}
}

void diff_init(struct diff *diff, const struct comparison *comparison, enum grouping grouping)
{
	*diff = (struct diff){.comparison = comparison, .grouping = grouping};
	SCOPED(sums_deinit) struct sums sums = {0};
	size_t runs = comparison->runs.len;
	for (size_t run = 0; run < runs; run++)
		add_run(diff, &sums, run);
	for (size_t i = 0; i < diff->rows.len; i++) {
		struct diff_row *row = &diff->rows.data[i];
		row->self = comparison_judge(comparison, &sums.self.data[i * runs]);
		row->total = comparison_judge(comparison, &sums.total.data[i * runs]);
		for (enum side side = BEFORE; side < SIDE_COUNT; side++)
			row->calls[side] =
				(row->calls[side] + comparison->counts[side] / 2) / comparison->counts[side];
	}
}

void diff_deinit(struct diff *diff)
{
	vec_deinit(&diff->rows);
	strset_deinit(&diff->names);
}

static cost_t calls_moved(const struct diff_row *row)
{
	return cost_abs((cost_t)row->calls[AFTER] - row->calls[BEFORE]);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct diff_row *a = left, *b = right;
	const int keys[] = {[ORDER_SELF] = COMPARE(fabs(b->self.percent), fabs(a->self.percent)),
			    [ORDER_TOTAL] = COMPARE(fabs(b->total.percent), fabs(a->total.percent)),
			    [ORDER_CALLS] = COMPARE(calls_moved(b), calls_moved(a)),
			    [ORDER_ALPHABET] = str_compare(a->name, b->name)};
	const int verdicts[] = {keys[*(const enum row_order *)context], first_verdict(keys, ARRAY_LEN(keys)),
				str_compare(a->thread, b->thread)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

void diff_sort(struct diff *diff, enum row_order order)
{
	vec_sort(&diff->rows, compare_rows, &order);
}
