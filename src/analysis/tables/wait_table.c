#include "analysis/tables/wait_table.h"

#include "analysis/view/own_code.h"
#include "analysis/view/wait_tracker.h"
#include "base/map.h"

static bool has_spans(const struct view *view)
{
	return view->metric != NO_ID && (view->profile->metrics.data[view->metric].traits & METRIC_SPAN);
}

bool view_has_only_waits(const struct view *view)
{
	if (!has_spans(view))
		return false;
	vec_foreach (tally, &view->tallies)
		if (!stack_is_wait(view, tally->stack))
			return false;
	return view->tallies.len;
}

static uint32_t innermost_symbol(const struct view *view, uint32_t stack)
{
	return view_frame_symbol(view, view->stacks->data[stack].frame);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct wait_row *a = left, *b = right;
	const struct symbol *symbols = context;
	const int verdicts[] = {COMPARE(b->total, a->total),
				str_compare(symbols[a->symbol].name, symbols[b->symbol].name),
				COMPARE(id_pair(a->callee, a->thread), id_pair(b->callee, b->thread))};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

void wait_table_init(struct wait_table *table, const struct view *view)
{
	*table = (struct wait_table){0};
	if (!has_spans(view))
		return;
	AUTO(free) struct own_place *places = own_places(view);
	SCOPED(map_deinit) struct map pairs = {0}, numbers = {0};
	SCOPED(wait_tracker_deinit) struct wait_tracker tracker = {0};
	vec_foreach (sample, &view->profile->samples) {
		uint32_t stack = sample->metric == view->metric ? view_sample_stack(view, sample) : NO_ID;
		if (stack == NO_ID || !stack_is_wait(view, stack))
			continue;
		struct own_place place = places[stack];
		uint32_t marker = innermost_symbol(view, stack);
		bool is_blocked = str_equal(view->symbols.data[marker].name, STR(BLOCKED_NAME));
		struct wait_row row = {
			.symbol = innermost_symbol(view, place.function),
			.callee = is_blocked && place.callee ? innermost_symbol(view, place.callee) : marker,
			.thread = view->options.per_thread ? (uint32_t)sample->thread : NO_ID};
		uint32_t pair = map_number(&pairs, id_pair(row.symbol, row.callee));
		uint32_t number = map_number(&numbers, id_pair(pair, row.thread));
		if (number == table->rows.len)
			vec_push(&table->rows, row);
		table->rows.data[number].total += view_sample_cost(view, sample);
		table->rows.data[number].waits +=
			wait_tracker_add(&tracker, view->profile, sample) != WAIT_GOES_ON;
		table->total += view_sample_cost(view, sample);
	}
	vec_sort(&table->rows, compare_rows, view->symbols.data);
}

void wait_table_deinit(struct wait_table *table)
{
	vec_deinit(&table->rows);
}
