#include "profile/building/validate.h"

#include "base/bounds.h"

static struct error *validate_depths(const struct profile *profile)
{
	if (profile->stacks.len <= MAX_STACK_DEPTH)
		return NULL;
	AUTO(free) uint32_t *depths = stacks_depths(&profile->stacks);
	for (size_t i = 0; i < profile->stacks.len; i++)
		if (depths[i] > MAX_STACK_DEPTH)
			return error_new("a stack is deeper than the limit of %u frames", MAX_STACK_DEPTH);
	return NULL;
}

static bool time_is_valid(int64_t time)
{
	return time >= -MAX_TIME && time <= MAX_TIME;
}

static struct error *validate_samples(const struct profile *profile)
{
	for (size_t i = 0; i < profile->samples.len; i++) {
		const struct sample *sample = &profile->samples.data[i];
		if (sample->stack >= profile->stacks.len || sample->thread >= profile->threads.len ||
		    sample->metric >= profile->metrics.len || sample->labels >= profile->label_sets.len ||
		    sample->end >= STACK_END_COUNT)
			return error_new("sample %zu refers to something that is not in the profile", i + 1);
		if (sample->time != NO_TIME && !time_is_valid(sample->time))
			return error_new("sample %zu has a time more than 146 years from zero", i + 1);
	}
	return NULL;
}

static struct error *validate_calls(const struct profile *profile)
{
	for (size_t i = 0; i < profile->calls.len; i++) {
		const struct call *call = &profile->calls.data[i];
		if (call->stack == EMPTY_STACK || call->stack >= profile->stacks.len ||
		    call->thread >= profile->threads.len)
			return error_new("call %zu refers to something that is not in the profile", i + 1);
		if (!time_is_valid(call->start) || call->duration < 0 ||
		    call->duration > MAX_TIME - call->start)
			return error_new("call %zu has an impossible time or duration", i + 1);
	}
	return NULL;
}

static struct error *validate_freed_blocks(const struct profile *profile)
{
	vec_foreach (block, &profile->freed_blocks)
		if (!time_is_valid(block->start) || !time_is_valid(block->end) || block->end < block->start)
			return error_new("a freed block has an impossible lifetime");
	return NULL;
}

static struct error *validate_processes(const struct profile *profile)
{
	vec_foreach (process, &profile->processes)
		if ((process->start != NO_TIME && !time_is_valid(process->start)) ||
		    (process->end != NO_TIME && !time_is_valid(process->end)))
			return error_new("a process has a time more than 146 years from zero");
	return NULL;
}

struct error *profile_validate(const struct profile *profile)
{
	if (!time_is_valid(profile->wall_zero))
		return error_new("the profile's date is more than 146 years from 1970");
	TRY(validate_processes(profile));
	TRY(validate_depths(profile));
	TRY(validate_samples(profile));
	TRY(validate_freed_blocks(profile));
	return validate_calls(profile);
}
