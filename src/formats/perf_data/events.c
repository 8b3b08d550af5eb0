#include "formats/perf_data/events.h"

#include <sys/param.h>

#include "base/bounds.h"
#include "base/strbuf.h"
#include "resolve/perf/event_names.h"

void perf_events_deinit(struct perf_events *events)
{
	vec_foreach (event, &events->list) {
		free(event->name);
		tracepoint_fields_destroy(event->fields);
	}
	vec_deinit(&events->list);
	map_deinit(&events->by_id);
}

struct error *perf_events_add(struct perf_events *events, struct str attr, struct cursor ids)
{
	if (events->list.len == MAX_METRICS)
		return error_new("more events than the limit of %d", MAX_METRICS);
	if (attr.len < PERF_ATTR_SIZE_VER0)
		return error_new("an event's attribute of %zu bytes is too short", attr.len);
	struct perf_event event = {.metric = NO_ID};
	memcpy(&event.attr, attr.ptr, MIN(attr.len, sizeof event.attr));
	uint32_t index = (uint32_t)vec_push(&events->list, event);
	while (ids.left >= sizeof(uint64_t))
		*map_slot(&events->by_id, cursor_u64(&ids)) = index;
	return NULL;
}

struct perf_event *perf_events_by_id(const struct perf_events *events, uint64_t id)
{
	uint32_t index = map_get(&events->by_id, id);
	return index == NO_ID ? NULL : &events->list.data[index];
}

/* Events may differ in layout only if the id has a fixed place: first in a sample, last in a trailer. */
static uint64_t record_id(const struct perf_event_attr *first, const struct perf_record *record)
{
	struct cursor body = record->body;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	uint64_t fields = is_sample || first->sample_id_all ? first->sample_type : 0;
	if (!(fields & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)))
		return 0;
	uint64_t between = is_sample ? PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR
				     : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	size_t words = fields & PERF_SAMPLE_IDENTIFIER ? 0 : (size_t)__builtin_popcountll(fields & between);
	cursor_skip(&body, is_sample ? words * sizeof(uint64_t) : body.left - (words + 1) * sizeof(uint64_t));
	return cursor_u64(&body);
}

struct perf_event *perf_events_of_record(const struct perf_events *events, const struct perf_record *record)
{
	if (events->list.len <= 1)
		return events->list.len ? events->list.data : NULL;
	/* The records that perf makes up for what existed before it started have id 0. */
	uint64_t id = record_id(&events->list.data[0].attr, record);
	return id ? perf_events_by_id(events, id) : events->list.data;
}

void perf_event_set_name(struct perf_event *event, struct str name)
{
	free(event->name);
	event->name = name.len ? xstrndup(name.ptr, name.len) : NULL;
}

static bool is_software(const struct perf_event *event, uint64_t config)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == config;
}

bool perf_event_is_dummy(const struct perf_event *event)
{
	return is_software(event, PERF_COUNT_SW_DUMMY);
}

bool perf_event_is_wait(const struct perf_event *event)
{
	return is_software(event, PERF_COUNT_SW_BPF_OUTPUT) && event->name &&
	       str_starts_with(str_from(event->name), STR("offcpu-time"));
}

static void add_name_from_attribute(struct strbuf *name, const struct perf_event_attr *attr)
{
	const struct generic_event *generic = generic_events;
	while (generic->name && (generic->type != attr->type || generic->config != attr->config))
		generic++;
	if (generic->name)
		strbuf_add(name, str_from(generic->name));
	else
		strbuf_printf(name, "type %u config 0x%llx", attr->type, attr->config);
	if (attr->exclude_kernel != attr->exclude_user)
		strbuf_printf(name, ":%c", attr->exclude_kernel ? 'u' : 'k');
}

uint32_t perf_event_metric(struct perf_event *event, struct builder *builder)
{
	if (event->metric != NO_ID)
		return event->metric;
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	if (event->name)
		strbuf_add(&name, str_from(event->name));
	else
		add_name_from_attribute(&name, &event->attr);
	if (perf_event_is_wait(event))
		return event->metric = builder_span_metric(builder, strbuf_str(&name), 0);
	bool has_period = !event->attr.freq || (event->attr.sample_type & PERF_SAMPLE_PERIOD);
	bool is_clock =
		is_software(event, PERF_COUNT_SW_CPU_CLOCK) || is_software(event, PERF_COUNT_SW_TASK_CLOCK);
	const char *unit = !has_period ? "samples" : is_clock ? UNIT_NANOSECONDS : "events";
	return event->metric = builder_metric(builder, strbuf_str(&name), str_from(unit), METRIC_SAMPLED);
}
