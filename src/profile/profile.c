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
	vec_deinit(&profile->threads);
	vec_deinit(&profile->metrics);
	vec_deinit(&profile->samples);
	vec_deinit(&profile->calls);
	vec_deinit(&profile->edges);
	vec_deinit(&profile->stack_moves);
	vec_deinit(&profile->warnings);
	free(profile);
}

const char *profile_module_name(const struct profile *profile, uint32_t module)
{
	return str_basename(profile_str(profile, profile->modules.data[module].path)).ptr;
}

bool profile_time_span(const struct profile *profile, int64_t *first, int64_t *last)
{
	int64_t low = INT64_MAX, high = NO_TIME;
	vec_foreach (sample, &profile->samples) {
		if (sample->time == NO_TIME)
			continue;
		low = MIN(low, sample->time);
		high = MAX(high, sample->time);
	}
	vec_foreach (call, &profile->calls) {
		low = MIN(low, call->start);
		high = MAX(high, call->start + call->duration);
	}
	bool timed = high != NO_TIME;
	*first = timed ? low : 0;
	*last = timed ? high : 0;
	return timed;
}
