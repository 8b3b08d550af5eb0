#include "profile/profile.h"

#include <sys/param.h>

void profile_destroy(struct profile *profile)
{
	if (!profile)
		return;
	strset_deinit(&profile->strings);
	vec_deinit(&profile->modules);
	vec_deinit(&profile->functions);
	vec_deinit(&profile->frames);
	stacks_deinit(&profile->stacks);
	vec_deinit(&profile->recorded);
	vec_deinit(&profile->properties);
	vec_deinit(&profile->processes);
	vec_deinit(&profile->threads);
	vec_deinit(&profile->labels);
	vec_deinit(&profile->label_sets);
	vec_deinit(&profile->metrics);
	vec_deinit(&profile->samples);
	vec_deinit(&profile->calls);
	vec_deinit(&profile->freed_blocks);
	vec_deinit(&profile->edges);
	vec_deinit(&profile->stack_moves);
	vec_deinit(&profile->warnings);
	free(profile);
}

const char *profile_module_name(const struct profile *profile, uint32_t module)
{
	return str_basename(profile_str(profile, profile->modules.data[module].path)).ptr;
}

const char *profile_property(const struct profile *profile, const char *name)
{
	for (size_t i = profile->properties.len; i-- > 0;)
		if (strcmp(profile_string(profile, profile->properties.data[i].name), name) == 0)
			return profile_string(profile, profile->properties.data[i].value);
	return NULL;
}

bool *profile_find_waits(const struct profile *profile)
{
	bool *has_waits = xcalloc(profile->metrics.len, sizeof *has_waits);
	for (size_t i = 0; i < profile->metrics.len; i++)
		has_waits[i] = profile->metrics.data[i].traits & METRIC_SPAN;
	return has_waits;
}

bool profile_time_span(const struct profile *profile, int64_t *first, int64_t *last)
{
	AUTO(free) bool *has_waits = profile_find_waits(profile);
	int64_t low = INT64_MAX, high = NO_TIME;
	vec_foreach (sample, &profile->samples) {
		if (sample->time == NO_TIME)
			continue;
		int64_t length = has_waits[sample->metric] ? MAX(sample->weight, 0) : 0;
		low = MIN(low, sample->time - MIN(length, sample->time + MAX_TIME));
		high = MAX(high, sample->time);
	}
	vec_foreach (call, &profile->calls) {
		low = MIN(low, call->start);
		high = MAX(high, call->start + call->duration);
	}
	vec_foreach (block, &profile->freed_blocks) {
		low = MIN(low, block->start);
		high = MAX(high, block->end);
	}
	bool timed = high != NO_TIME;
	*first = timed ? low : 0;
	*last = timed ? high : 0;
	return timed;
}

static int by_start(const void *a, const void *b, void *context)
{
	(void)context;
	return COMPARE(((const struct interval *)a)->start, ((const struct interval *)b)->start);
}

struct interval profile_find_gaps(const struct profile *profile, interval_vec *gaps)
{
	AUTO_VEC interval_vec sorted = {0};
	vec_append(&sorted, profile->recorded.data, profile->recorded.len);
	vec_sort(&sorted, by_start, NULL);
	struct interval whole = sorted.len ? sorted.data[0] : (struct interval){0};
	vec_foreach (interval, &sorted) {
		if (interval->start > whole.end)
			vec_push(gaps, (struct interval){whole.end, interval->start});
		whole.end = MAX(whole.end, interval->end);
	}
	return whole;
}
