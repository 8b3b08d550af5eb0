#include "runtimes/common/tenure.h"

#include <sys/param.h>

/* A sample in this last part of the time between two looks is taken to be after the change. So an address
 * whose former holder last ran long ago is as good as a new one. */
#define PARTS_BETWEEN_LOOKS 25

struct tenure tenure_begin(const struct target_memory *memory)
{
	return (struct tenure){INT64_MIN, memory->oldest_read};
}

void tenure_follow(struct tenure *tenure, const struct tenure *former, bool is_same_function)
{
	int64_t change = tenure->end - (tenure->end - former->end) / PARTS_BETWEEN_LOOKS;
	tenure->start = MAX(tenure->start, is_same_function ? former->start : change);
}

void tenure_extend(struct tenure *tenure, const struct target_memory *memory)
{
	tenure->end = memory->oldest_read;
}

static bool is_in_time(struct target_memory *memory, bool condition)
{
	memory->was_late |= !condition;
	return condition;
}

bool tenure_has_begun(const struct tenure *tenure, struct target_memory *memory)
{
	return is_in_time(memory, tenure->start <= memory->sample_time);
}

bool tenure_holds(const struct tenure *tenure, struct target_memory *memory)
{
	return is_in_time(memory, tenure->start <= memory->sample_time && memory->sample_time <= tenure->end);
}
