/* The samples that `perf data convert --to-ctf` writes. With --all it adds mappings, forks and names. */
#include "formats/ctf/tracers/tracer.h"
#include "formats/import.h"
#include "resolve/perf/perf_records.h"

/* Where the fields are in one kind of sample. */
struct sample_kind {
	struct ctf_field ip, pid, tid, period, chain, cpu;
	uint32_t metric;
};

struct perf {
	struct ctf_reader *reader;
	struct resolver *resolver;
	VEC(struct sample_kind) kinds;
	u64_vec entries;
	struct perf_chain chain;
	bool has_mappings;
};

static struct resolver *resolver_of(struct perf *perf)
{
	if (!perf->resolver)
		perf->resolver = import_resolver(perf->reader->builder, perf->reader->options, 0);
	return perf->resolver;
}

static int32_t id_in(const struct ctf_event *event, const char *field)
{
	return (int32_t)ctf_number(event, field);
}

/* perf leaves out a mapping's length and offset, so both come from the file. */
static void read_mapping(void *state, const struct ctf_event *event)
{
	struct perf *perf = state;
	struct mapping_event mapping = {.pid = id_in(event, "pid"),
					.placement = PLACED_AT_TEXT,
					.start = ctf_number(event, "start"),
					.path = ctf_text(event, "filename")};
	if (mapping.pid == KERNEL_PID) {
		mapping.placement = PLACED_AT_OFFSET;
		mapping.offset = str_starts_with(mapping.path, STR("[kernel.")) ? mapping.start : 0;
	}
	perf->has_mappings = true;
	resolver_map(resolver_of(perf), &mapping);
}

static void read_name(void *state, const struct ctf_event *event)
{
	resolver_rename(resolver_of(state), id_in(event, "pid"), id_in(event, "tid"),
			ctf_text(event, "comm"));
}

static void read_fork(void *state, const struct ctf_event *event)
{
	resolver_fork(resolver_of(state), id_in(event, "ppid"), id_in(event, "ptid"), id_in(event, "pid"),
		      id_in(event, "tid"));
}

static void read_exit(void *state, const struct ctf_event *event)
{
	resolver_exit(resolver_of(state), id_in(event, "pid"), id_in(event, "tid"));
}

static bool is_sample(void *state, const struct ctf_event *event)
{
	struct perf *perf = state;
	struct sample_kind kind = {.ip = ctf_find(event, "perf_ip"),
				   .pid = ctf_find(event, "perf_pid"),
				   .tid = ctf_find(event, "perf_tid"),
				   .period = ctf_find(event, "perf_period"),
				   .chain = ctf_find(event, "perf_callchain"),
				   .cpu = ctf_find(event, "cpu_id")};
	if (!kind.ip.type)
		return false;
	struct str name = str_from(event->name);
	bool is_clock = str_starts_with(name, STR("cpu-clock")) || str_starts_with(name, STR("task-clock"));
	const char *unit = !kind.period.type ? "samples" : is_clock ? UNIT_NANOSECONDS : "events";
	kind.metric = builder_metric(perf->reader->builder, name, str_from(unit), METRIC_SAMPLED);
	vec_resize(&perf->kinds, event->kind + 1, 0);
	vec_last(&perf->kinds) = kind;
	return true;
}

static void read_sample(void *state, const struct ctf_event *event)
{
	struct perf *perf = state;
	const struct sample_kind *kind = &perf->kinds.data[event->kind];
	uint64_t ip = ctf_field_number(event, &kind->ip), cpu = ctf_field_number(event, &kind->cpu);
	ctf_field_numbers(event, &kind->chain, &perf->entries);
	if (!perf->entries.len)
		vec_push(&perf->entries, ip);
	struct str entries = {(const char *)perf->entries.data, perf->entries.len * sizeof(uint64_t)};
	perf_chain_split(&perf->chain, cursor_over("", entries, 0), ip > INT64_MAX);
	struct raw_sample sample = {
		.pid = (int32_t)ctf_field_number(event, &kind->pid),
		.tid = (int32_t)ctf_field_number(event, &kind->tid),
		.time = event->time,
		.weight = kind->period.type ? (int64_t)ctf_field_number(event, &kind->period) : 1,
		.metric = kind->metric,
		.cpu = cpu < NO_CPU ? (uint32_t)cpu : NO_CPU,
		.kernel = {perf->chain.kernel.data, perf->chain.kernel.len},
		.user = {perf->chain.user.data, perf->chain.user.len}};
	resolver_add_sample(resolver_of(perf), &sample);
}

static void finish(void *state)
{
	struct perf *perf = state;
	if (!perf->resolver)
		return;
	resolver_finish(perf->resolver);
	if (!perf->has_mappings)
		builder_warn(
			perf->reader->builder,
			"%s: the trace has no mappings, so its addresses have no names; convert with 'perf "
			"data convert --all', or give Cairn the perf.data",
			perf->reader->path);
}

static void deinit(void *state)
{
	struct perf *perf = state;
	resolver_destroy(perf->resolver);
	vec_deinit(&perf->kinds);
	vec_deinit(&perf->entries);
	perf_chain_deinit(&perf->chain);
}

static const struct event_reader readers[] = {
	{"perf_mmap", read_mapping}, {"perf_mmap2", read_mapping}, {"perf_comm", read_name},
	{"perf_fork", read_fork},    {"perf_exit", read_exit},	   {0},
};

const struct tracer perf_tracer = {
	.readers = readers,
	.is_sample = is_sample,
	.read_sample = read_sample,
	.finish = finish,
	.deinit = deinit,
	.state_size = sizeof(struct perf),
};
