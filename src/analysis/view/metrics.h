/* A profile's metrics side by side, and the choice among them. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* The only two metrics of a profile that is itself a comparison, as two-column folded stacks are. */
#define METRIC_BEFORE "before"
#define METRIC_AFTER "after"
bool metrics_are_comparison(const struct profile *profile);

struct metric_total {
	cost_t total;	/* times 10^decimals */
	cost_t samples; /* calls, for a trace */
};

/* One for each metric. The caller frees them. */
NEVER_NULL struct metric_total *metric_totals(const struct profile *profile);

/* The time of the outermost calls. */
cost_t metric_traced_total(const struct profile *profile);

/* The metric of exactly this name, or NO_ID. */
uint32_t metric_find(const struct profile *profile, const char *name);
/* The metric called `name`, or if that is NULL the input's preferred one, or else the first with most
 * samples; NO_ID if there is none. A comparison shows METRIC_AFTER by default. "cycles" also finds "cycles:u"
 * where that is the only one it could mean. */
struct error *metric_choose(const struct profile *profile, const char *name, uint32_t *metric);
