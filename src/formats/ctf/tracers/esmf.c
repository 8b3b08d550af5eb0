/*
 * The Earth System Modeling Framework. A thread is a PET, as a rule one MPI process. A call is a user's
 * region, or a phase of a component: up to trace version 0.4 a phase is four numbers, and the component's
 * name may come later; from 0.6 it is a region like the others.
 */
#include <inttypes.h>

#include "formats/ctf/tracers/tracer.h"

struct phase {
	uint64_t component, method, number;
	uint32_t label;
};

struct esmf {
	struct ctf_reader *reader;
	struct map regions;    /* (PET, id): a label. The same id means other regions in other PETs */
	struct map components; /* (vmid, baseid): the name's string */
	VEC(struct phase) phases;
	struct table phase_table;
};

static uint64_t component_of(const struct ctf_event *event)
{
	return id_pair((uint32_t)ctf_number(event, "vmid"), (uint32_t)ctf_number(event, "baseid"));
}

static void read_component(void *state, const struct ctf_event *event)
{
	struct esmf *esmf = state;
	*map_slot(&esmf->components, component_of(event)) =
		builder_string(esmf->reader->builder, ctf_text(event, "name"));
}

static void read_region(void *state, const struct ctf_event *event)
{
	struct esmf *esmf = state;
	uint64_t key = id_pair((uint32_t)ctf_number(event, "pet"), (uint32_t)ctf_number(event, "id"));
	*map_slot(&esmf->regions, key) = ctf_text_label(esmf->reader, str_trim(ctf_text(event, "name")));
}

static uint32_t region_label(void *state, const struct call_event *call)
{
	struct esmf *esmf = state;
	uint32_t *label = map_slot(&esmf->regions, id_pair((uint32_t)call->tid, (uint32_t)call->number));
	if (*label == NO_ID) {
		AUTO(free) char *name = xasprintf("region %" PRIu64, call->number);
		*label = ctf_text_label(esmf->reader, str_from(name));
	}
	return *label;
}

static uint32_t phase_label(void *state, const struct call_event *call)
{
	struct esmf *esmf = state;
	struct phase phase = {.component = component_of(call->event),
			      .method = ctf_number(call->event, "method"),
			      .number = call->number};
	struct probe probe = table_probe(&esmf->phase_table,
					 hash_pair(hash_pair(phase.component, phase.method), phase.number));
	for (uint32_t id; (id = table_next(&esmf->phase_table, &probe)) != NO_ID;) {
		const struct phase *known = &esmf->phases.data[id];
		if (known->component == phase.component && known->method == phase.method &&
		    known->number == phase.number)
			return known->label;
	}
	phase.label = ctf_late_label(esmf->reader);
	table_insert(&esmf->phase_table, &probe, vec_push(&esmf->phases, phase));
	return phase.label;
}

/* The trace has labels for phases too, but they change as it goes and several share a number. */
static void name_phases(void *state)
{
	static const char *const methods[] = {"init", "run", "final"};
	struct esmf *esmf = state;
	vec_foreach (phase, &esmf->phases) {
		SCOPED(strbuf_deinit) struct strbuf name = {0};
		uint32_t component = map_get(&esmf->components, phase->component);
		if (component == NO_ID)
			strbuf_printf(&name, "[%" PRIu64 "-%" PRIu32 "]", phase->component >> 32,
				      (uint32_t)phase->component);
		else
			strbuf_printf(&name, "[%s]",
				      profile_string(esmf->reader->builder->profile, component));
		strbuf_printf(&name, " %s #%" PRIu64,
			      phase->method < ARRAY_LEN(methods) ? methods[phase->method] : "phase",
			      phase->number);
		ctf_name_late_label(esmf->reader, phase->label,
				    ctf_text_label(esmf->reader, strbuf_str(&name)));
	}
}

static void describe_thread(void *state, const struct ctf_event *event, struct thread *thread)
{
	struct builder *builder = ((struct esmf *)state)->reader->builder;
	thread->name = builder_string(builder, STR("PET"));
	thread->process_name = builder_string(builder, ctf_text(event, "nodename"));
}

static void deinit(void *state)
{
	struct esmf *esmf = state;
	map_deinit(&esmf->regions);
	map_deinit(&esmf->components);
	vec_deinit(&esmf->phases);
	table_deinit(&esmf->phase_table);
}

static const struct layout layouts[] = {
	{.fields = {"control", "control", "phase", "pet", "pet"}, .direction = "ctrl", .label = phase_label},
	{.fields = {"region", "region", "name", "pet", "pet"}, .direction = "ctrl"},
	{.fields = {"phase_enter", "phase_exit", "phase", "pet", "pet"}, .label = phase_label},
	{.fields = {"region_enter", "region_exit", "name", "pet", "pet"}},
	{.fields = {"regionid_enter", "regionid_exit", "regionid", "pet", "pet"}, .label = region_label},
	{.label = NULL},
};

static const struct event_reader readers[] = {{"comp", read_component}, {"define_region", read_region}, {0}};

const struct tracer esmf_tracer = {
	.layouts = layouts,
	.readers = readers,
	.describe_thread = describe_thread,
	.finish = name_phases,
	.deinit = deinit,
	.state_size = sizeof(struct esmf),
};
