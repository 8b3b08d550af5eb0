#include "formats/pmclog/counters.h"

#include <inttypes.h>

#include "base/text.h"

/* The event is a position in the CPU's table of events, and not a code. */
enum { FLAG_EVENT_IS_INDEX = 0x200 };

void pmclog_counters_deinit(struct pmclog_counters *counters)
{
	map_deinit(&counters->metric_of_counter);
	map_deinit(&counters->unnamed_events);
}

static uint32_t metric_named(struct pmclog_counters *counters, struct str name)
{
	return builder_metric(counters->builder, name, STR("samples"), METRIC_COUNTED);
}

/* In the new layout the kernel writes the sampling rate before the name, though its own header has none. */
static struct str read_event_name(const struct pmclog *log, struct cursor *fields)
{
	if (log->is_new) {
		cursor_u32(fields);
		struct cursor after_rate = *fields;
		bool has_rate = pmclog_u64(&after_rate) <= UINT32_MAX && after_rate.left &&
				text_is_printable((struct str){after_rate.at, 1});
		if (has_rate)
			*fields = after_rate;
	}
	return cursor_text(fields, fields->left);
}

static uint32_t unnamed_metric(struct pmclog_counters *counters, uint32_t event, uint32_t flags)
{
	uint32_t number = map_number(&counters->unnamed_events, id_pair(flags & FLAG_EVENT_IS_INDEX, event));
	if (number < counters->given_names->len)
		return metric_named(counters, str_from(counters->given_names->data[number]));
	AUTO(free)
	char *name = xasprintf(flags & FLAG_EVENT_IS_INDEX ? "event-%" PRIu32 : "event-0x%" PRIx32, event);
	return metric_named(counters, str_from(name));
}

void pmclog_counters_allocate(struct pmclog_counters *counters, const struct pmclog *log,
			      struct pmclog_record *record)
{
	struct cursor *fields = &record->fields;
	uint32_t counter = cursor_u32(fields), event = cursor_u32(fields), flags = cursor_u32(fields);
	struct str name = record->type == PMCLOG_ALLOCATE_NAMED ? read_event_name(log, fields) : STR("");
	if (!fields->failed)
		*map_slot(&counters->metric_of_counter, counter) =
			name.len ? metric_named(counters, name) : unnamed_metric(counters, event, flags);
}

uint32_t pmclog_counters_metric(struct pmclog_counters *counters, uint32_t counter)
{
	uint32_t *metric = map_slot(&counters->metric_of_counter, counter);
	if (*metric == NO_ID) {
		AUTO(free) char *name = xasprintf("counter-0x%" PRIx32, counter);
		*metric = metric_named(counters, str_from(name));
	}
	return *metric;
}
