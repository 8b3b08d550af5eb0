/* From the counters of an hwpmc log, of which an event has one on each CPU, to metrics. */
#pragma once

#include "base/map.h"
#include "formats/pmclog/records.h"
#include "profile/building/builder.h"

struct pmclog_counters {
	struct builder *builder;
	const name_vec *given_names;
	struct map metric_of_counter;
	struct map unnamed_events; /* numbered in order of allocation */
};

void pmclog_counters_deinit(struct pmclog_counters *counters);
/* Takes an ALLOCATE or ALLOCATE_NAMED record. */
void pmclog_counters_allocate(struct pmclog_counters *counters, const struct pmclog *log,
			      struct pmclog_record *record);
uint32_t pmclog_counters_metric(struct pmclog_counters *counters, uint32_t counter);
