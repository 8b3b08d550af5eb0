/* OTF2, as Score-P writes it, converted to CTF. Definitions refer to each other by number, and come first. */
#include <inttypes.h>

#include "formats/ctf/tracers/tracer.h"

struct otf2 {
	struct ctf_reader *reader;
	struct strset texts;
	struct map strings;			     /* into `texts` */
	struct map regions, locations, groups;	     /* their names, as numbers of strings */
	struct map group_of_location, region_labels; /* a location is a thread, and its group a process */
};

static void define(struct map *map, const struct ctf_event *event, const char *field)
{
	*map_slot(map, ctf_number(event, "self")) = (uint32_t)ctf_number(event, field);
}

static void read_string(void *state, const struct ctf_event *event)
{
	struct otf2 *otf2 = state;
	*map_slot(&otf2->strings, ctf_number(event, "self")) =
		strset_add(&otf2->texts, ctf_text(event, "stringValue"));
}

static void read_region(void *state, const struct ctf_event *event)
{
	define(&((struct otf2 *)state)->regions, event, "name");
}

static void read_group(void *state, const struct ctf_event *event)
{
	define(&((struct otf2 *)state)->groups, event, "name");
}

static void read_location(void *state, const struct ctf_event *event)
{
	struct otf2 *otf2 = state;
	define(&otf2->locations, event, "name");
	define(&otf2->group_of_location, event, "locationGroup");
}

/* Empty if a definition is missing. */
static struct str name_of(const struct otf2 *otf2, const struct map *definitions, uint64_t number)
{
	uint32_t text = map_get(&otf2->strings, map_get(definitions, number));
	return text == NO_ID ? STR("") : otf2->texts.items.data[text];
}

static uint32_t region_label(void *state, const struct call_event *call)
{
	struct otf2 *otf2 = state;
	uint32_t *label = map_slot(&otf2->region_labels, call->number);
	if (*label == NO_ID)
		*label = ctf_late_label(otf2->reader);
	return *label;
}

static void name_regions(void *state)
{
	struct otf2 *otf2 = state;
	vec_foreach (region, &otf2->region_labels.entries) {
		struct str name = name_of(otf2, &otf2->regions, region->key);
		AUTO(free) char *numbered = xasprintf("region %" PRIu64, region->key);
		ctf_name_late_label(otf2->reader, region->value,
				    ctf_text_label(otf2->reader, name.len ? name : str_from(numbered)));
	}
}

static void describe_thread(void *state, const struct ctf_event *event, struct thread *thread)
{
	(void)event;
	const struct otf2 *otf2 = state;
	struct builder *builder = otf2->reader->builder;
	uint32_t group = map_get(&otf2->group_of_location, (uint64_t)thread->tid);
	thread->pid = group == NO_ID ? NO_PID : (int64_t)group;
	thread->name = builder_string(builder, name_of(otf2, &otf2->locations, (uint64_t)thread->tid));
	thread->process_name = builder_string(builder, name_of(otf2, &otf2->groups, group));
}

static void deinit(void *state)
{
	struct otf2 *otf2 = state;
	strset_deinit(&otf2->texts);
	struct map *maps[] = {&otf2->strings, &otf2->regions,		&otf2->locations,
			      &otf2->groups,  &otf2->group_of_location, &otf2->region_labels};
	for (size_t i = 0; i < ARRAY_LEN(maps); i++)
		map_deinit(maps[i]);
}

static const struct layout layouts[] = {
	{.fields = {"Event_Enter", "Event_Leave", "region", "locationID", NULL}, .label = region_label},
	{.label = NULL},
};

static const struct event_reader readers[] = {
	{"GlobalDef_String", read_string},
	{"GlobalDef_Region", read_region},
	{"GlobalDef_Location", read_location},
	{"GlobalDef_LocationGroup", read_group},
	{0},
};

const struct tracer otf2_tracer = {
	.layouts = layouts,
	.readers = readers,
	.describe_thread = describe_thread,
	.finish = name_regions,
	.deinit = deinit,
	.state_size = sizeof(struct otf2),
};
