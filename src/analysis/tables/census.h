/* How complete a view's stacks are, and which of its modules lack names. */
#pragma once

#include "analysis/view/view.h"

struct module_share {
	uint32_t module;
	cost_t total; /* of the stacks that pass through it */
};

/* Counts are of the samples that the filters keep: of every metric but the derived ones, such as `wall`,
 * unless the options name one. */
struct census {
	cost_t samples;
	cost_t by_status[STACK_STATUS_COUNT], by_end[STACK_END_COUNT];
	uint64_t threads, processes;
	int64_t duration;		  /* nanoseconds; -1 if nothing has a time */
	VEC(struct module_share) modules; /* largest first */
};

void census_init(struct census *census, const struct view *view);
void census_deinit(struct census *census);
