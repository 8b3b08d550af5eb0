#include "render/html/merging.h"

#define MOST_UNMERGED_SAMPLES 4000000
#define MOST_STEPS 1500
#define SECOND INT64_C(1000000000)

int64_t merging_step(const struct profile *profile)
{
	static const int64_t round_seconds[] = {1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600};
	int64_t first, last;
	if (profile->samples.len <= MOST_UNMERGED_SAMPLES || !profile_time_span(profile, &first, &last) ||
	    last - first < MOST_STEPS * SECOND / 10)
		return 0;
	size_t i = 0;
	while (i + 1 < ARRAY_LEN(round_seconds) && round_seconds[i] * SECOND * MOST_STEPS < last - first)
		i++;
	return round_seconds[i] * SECOND;
}

static int compare_stacks(const void *left, const void *right, void *context)
{
	(void)context;
	const struct page_sample *a = left, *b = right;
	return COMPARE(id_pair(a->stack, a->labels), id_pair(b->stack, b->labels));
}

static void end_step(struct merger *merger)
{
	vec_sort(&merger->sums, compare_stacks, NULL);
	double whole = 0, so_far = 0;
	vec_foreach (sum, &merger->sums)
		whole += (double)cost_abs(sum->weight);
	vec_foreach (sum, &merger->sums) {
		so_far += (double)cost_abs(sum->weight);
		sum->time = merger->start +
			    (whole > 0 ? (int64_t)((double)(merger->step - 1) * (so_far / whole)) : 0);
		page_columns_add(merger->out, sum);
	}
	merger->sums.len = 0;
	map_deinit(&merger->index);
	merger->index = (struct map){0};
}

void merger_add(struct merger *merger, const struct page_sample *sample)
{
	if (!merger->step) {
		page_columns_add(merger->out, sample);
		return;
	}
	if (sample->time - merger->start >= merger->step) {
		end_step(merger);
		merger->start = sample->time / merger->step * merger->step;
	}
	uint32_t *slot = map_slot(&merger->index, id_pair(sample->stack, sample->labels));
	struct page_sample sum = *sample, *sums = merger->sums.data;
	/* A sum that would overflow starts anew. */
	if (*slot == NO_ID || __builtin_add_overflow(sample->weight, sums[*slot].weight, &sum.weight) ||
	    __builtin_add_overflow(sample->count, sums[*slot].count, &sum.count))
		*slot = (uint32_t)vec_push(&merger->sums, *sample);
	else
		sums[*slot] = sum;
}

void merger_finish(struct merger *merger)
{
	end_step(merger);
	vec_deinit(&merger->sums);
}
