#include "analysis/waits/waker_table.h"

#include "analysis/view/metrics.h"
#include "analysis/view/own_code.h"
#include "base/map.h"
#include "profile/labels.h"

bool view_is_of_wakers(const struct view *view)
{
	return strcmp(view->metric_name, METRIC_WAKER) == 0;
}

static uint64_t moment_of(const struct sample *sample)
{
	return hash_pair((uint64_t)sample->time, sample->thread);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	(void)context;
	const struct waker_row *a = left, *b = right;
	const int verdicts[] = {COMPARE(b->total, a->total),
				COMPARE(id_pair(a->waker, a->waiter), id_pair(b->waker, b->waiter)),
				COMPARE(a->thread_name, b->thread_name)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

void waker_rows_fill(waker_rows *rows, const struct view *view)
{
	const struct profile *profile = view->profile;
	AUTO(free) struct own_place *places = own_places(view);
	SCOPED(map_deinit) struct map waiters = {0}, pairs = {0}, numbers = {0};
	uint32_t waits = metric_find(profile, METRIC_OFF_CPU), name = label_name(profile, LABEL_WAKER);
	vec_foreach (sample, &profile->samples)
		if (sample->metric == waits && view->stack_of[sample->stack] != NO_ID)
			*map_slot(&waiters, moment_of(sample)) =
				own_symbol(view, places, view->stack_of[sample->stack]);
	vec_foreach (sample, &profile->samples) {
		uint32_t stack = sample->metric == view->metric ? view_sample_stack(view, sample) : NO_ID;
		if (stack == NO_ID)
			continue;
		const struct label *label = label_find(profile, sample->labels, name);
		uint32_t waiter = map_get(&waiters, moment_of(sample));
		struct waker_row row = {.waker = own_symbol(view, places, stack),
					.waiter = waiter == NO_ID ? 0 : waiter,
					.thread_name = label ? label->text : 0};
		uint32_t number =
			map_number(&numbers, id_pair(map_number(&pairs, id_pair(row.waker, row.waiter)),
						     row.thread_name));
		if (number == rows->len)
			vec_push(rows, row);
		rows->data[number].total += view_sample_cost(view, sample);
		rows->data[number].samples++;
	}
	vec_sort(rows, compare_rows, NULL);
}
