#include "render/html/merging.h"

#include "base/map.h"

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

static void add_to_sums(page_samples *sums, struct map *index, const struct page_sample *sample)
{
	uint32_t *slot = map_slot(index, id_pair(sample->stack, sample->labels));
	struct page_sample sum = *sample;
	/* A sum that would overflow starts anew. */
	if (*slot == NO_ID || __builtin_add_overflow(sample->weight, sums->data[*slot].weight, &sum.weight) ||
	    __builtin_add_overflow(sample->count, sums->data[*slot].count, &sum.count))
		*slot = (uint32_t)vec_push(sums, *sample);
	else
		sums->data[*slot] = sum;
}

static void spread(page_samples *sums, int64_t start, int64_t step)
{
	vec_sort(sums, compare_stacks, NULL);
	double whole = 0, so_far = 0;
	vec_foreach (sum, sums)
		whole += (double)cost_abs(sum->weight);
	vec_foreach (sum, sums) {
		so_far += (double)cost_abs(sum->weight);
		sum->time = start + (whole > 0 ? (int64_t)((double)(step - 1) * (so_far / whole)) : 0);
	}
}

void merge_samples(page_samples *samples, int64_t step)
{
	AUTO_VEC page_samples sums = {0};
	size_t kept = 0;
	for (size_t next = 0; next < samples->len; sums.len = 0) {
		int64_t start = samples->data[next].time / step * step;
		SCOPED(map_deinit) struct map index = {0};
		for (; next < samples->len && samples->data[next].time - start < step; next++)
			add_to_sums(&sums, &index, &samples->data[next]);
		spread(&sums, start, step);
		vec_foreach (sum, &sums)
			samples->data[kept++] = *sum;
	}
	samples->len = kept;
}
