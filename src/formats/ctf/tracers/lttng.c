/* LTTng-UST: the calls of -finstrument-functions, and the objects that each process has loaded. */
#include "formats/ctf/tracers/tracer.h"

struct lttng {
	struct ctf_reader *reader;
	struct map process_names;
};

static int64_t process_of(const struct ctf_event *event)
{
	struct ctf_field field = ctf_find(event, "vpid");
	return field.type ? (int64_t)ctf_field_number(event, &field) : NO_PID;
}

static void read_load(void *state, const struct ctf_event *event)
{
	const struct lttng *lttng = state;
	addresses_load(lttng->reader->addresses, process_of(event), ctf_number(event, "baddr"),
		       ctf_number(event, "memsz"), ctf_text(event, "path"));
}

static void read_unload(void *state, const struct ctf_event *event)
{
	const struct lttng *lttng = state;
	addresses_unload(lttng->reader->addresses, process_of(event), ctf_number(event, "baddr"));
}

static void read_build_id(void *state, const struct ctf_event *event)
{
	const struct lttng *lttng = state;
	struct ctf_field field = ctf_find(event, "build_id");
	AUTO_VEC u64_vec numbers = {0};
	ctf_field_numbers(event, &field, &numbers);
	SCOPED(strbuf_deinit) struct strbuf bytes = {0};
	vec_foreach (number, &numbers)
		strbuf_add_char(&bytes, (char)*number);
	addresses_set_build_id(lttng->reader->addresses, process_of(event), ctf_number(event, "baddr"),
			       strbuf_str(&bytes));
}

static void read_process_name(void *state, const struct ctf_event *event)
{
	struct lttng *lttng = state;
	*map_slot(&lttng->process_names, (uint64_t)process_of(event)) =
		builder_string(lttng->reader->builder, ctf_text(event, "procname"));
}

static void describe_thread(void *state, const struct ctf_event *event, struct thread *thread)
{
	struct lttng *lttng = state;
	uint32_t name = builder_string(lttng->reader->builder, ctf_text(event, "procname"));
	uint32_t *process_name = map_slot(&lttng->process_names, (uint64_t)thread->pid);
	if (*process_name == NO_ID)
		*process_name = name;
	thread->name = name ?: *process_name;
	thread->process_name = *process_name;
}

static void deinit(void *state)
{
	map_deinit(&((struct lttng *)state)->process_names);
}

static const struct layout layouts[] = {
	{.fields = {"lttng_ust_cyg_profile:func_entry", "lttng_ust_cyg_profile:func_exit", "addr",
		    "vtid|pthread_id", "vpid"}},
	{.fields = {"lttng_ust_cyg_profile_fast:func_entry", "lttng_ust_cyg_profile_fast:func_exit", "addr",
		    "vtid|pthread_id", "vpid"}},
	{.label = NULL},
};

/* dlclose is not among them: it comes before the library's destructors, and need not unload it. */
static const struct event_reader readers[] = {
	{"lttng_ust_statedump:bin_info", read_load},
	{"lttng_ust_statedump:build_id", read_build_id},
	{"lttng_ust_statedump:procname", read_process_name},
	{"lttng_ust_lib:load", read_load},
	{"lttng_ust_lib:build_id", read_build_id},
	{"lttng_ust_lib:unload", read_unload},
	{"lttng_ust_dl:dlopen", read_load},
	{"lttng_ust_dl:dlmopen", read_load},
	{"lttng_ust_dl:build_id", read_build_id},
	{0},
};

const struct tracer lttng_tracer = {
	.layouts = layouts,
	.readers = readers,
	.describe_thread = describe_thread,
	.deinit = deinit,
	.state_size = sizeof(struct lttng),
};
