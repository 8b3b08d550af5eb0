#include "capture/calls/calls_source.h"

#if CAIRN_BPF

#include <bpf/bpf.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/privilege.h"
#include "capture/bpf/engine.h"
#include "capture/bpf/protocol.h"
#include "capture/calls/pairing.h"
#include "capture/calls/probed_files.h"
#include "capture/host/host_cpu.h"
#include "capture/stream/kernel_path.h"

#include "call_probe.skel.h"

enum { TOLERATED_PERCENT = 10, LEAST_SAMPLES = 10 };

struct calls_state {
	struct recording *recording;
	struct call_probe *program;
	struct probed_files files;
	struct pairing pairing;
	uint64_t hits, entries, without_stack;
	struct map kernel_addresses;
	uint64_t samples, samples_in_probes;
	bool has_installed_calls;
};

static struct error *load_program(struct calls_state *calls)
{
	struct call_probe *program = calls->program = call_probe__open();
	if (!program)
		return error_errno("cannot open the BPF program for --calls");
	bpf_program__set_expected_attach_type(program->progs.on_many_probes,
					      (enum bpf_attach_type)ATTACH_MANY_UPROBES);
	TRY(bpf_engine_load(calls->recording->bpf, program->skeleton, &calls_source));
	calls->files.uprobes.program_for_many = bpf_program__fd(program->progs.on_many_probes);
	calls->files.uprobes.program_for_one = bpf_program__fd(program->progs.on_one_probe);
	return NULL;
}

static void warn_about_gaps(struct calls_state *calls)
{
	SCOPED(strbuf_deinit) struct strbuf gaps = {0};
	probe_search_add_gaps(&calls->files.search, &gaps);
	if (gaps.len)
		builder_warn(calls->recording->builder, "--calls: %s", strbuf_cstr(&gaps));
}

static struct error *open_calls(struct recording *recording, void **state)
{
	if (!recording->options->calls.len)
		return NULL;
	if (!recording->bpf)
		return error_new("--calls needs the bpf engine%s", strbuf_cstr(&recording->remarks));
	struct calls_state *calls = *state = xcalloc(1, sizeof *calls);
	struct builder *builder = recording->builder;
	calls->recording = recording;
	calls->pairing =
		(struct pairing){.builder = builder,
				 .return_bytes = cpu_has_link_register(&HOST_CPU) ? 0 : HOST_CPU.word_size};
	TRY(load_program(calls));
	TRY(probed_files_open(&calls->files, recording));
	warn_about_gaps(calls);
	uint32_t metric = builder_trace_metric(builder);
	builder->profile->preferred_metric = builder->profile->metrics.data[metric].name;
	builder->profile->has_probed_calls = true;
	size_t functions = calls->files.search.functions;
	strbuf_printf(&recording->description, ", calls of %zu function%s", functions,
		      functions == 1 ? "" : "s");
	return NULL;
}

static void close_calls(void *state)
{
	struct calls_state *calls = state;
	probed_files_deinit(&calls->files);
	call_probe__destroy(calls->program);
	pairing_deinit(&calls->pairing);
	map_deinit(&calls->kernel_addresses);
	free(calls);
}

/* Its records come by the engine's rings. This only tells the program how far behind they are being handled.
 */
static void report_backlog(void *state, struct record_batch *batch)
{
	struct calls_state *calls = state;
	calls->program->bss->is_behind =
		__atomic_load_n(&batch->in_use, __ATOMIC_RELAXED) > batch->budget / 4;
}

static struct call_entry describe_entry(struct calls_state *calls, const struct record *record,
					const struct probe_hit *hit)
{
	struct resolver *resolver = calls->recording->resolver;
	const struct profile *profile = calls->recording->builder->profile;
	struct raw_sample raw = {.pid = record->pid, .tid = record->tid, .time = record->time};
	record_lend_user_stack(record, &raw);
	uint64_t function_and_caller[] = {hit->pc, hit->return_address};
	if (!raw.snapshot) {
		raw.user = (struct address_chain){function_and_caller, ARRAY_LEN(function_and_caller)};
		calls->without_stack++;
	}
	struct stack_handle handle = resolver_unwind(resolver, &raw);
	struct call_entry entry = {.is_whole = stack_end_status(handle.end) != STATUS_TRUNCATED,
				   .site_probed_since = INT64_MAX};
	entry.stack_base = entry.is_whole && !hit->goroutine ? resolver_stack_base(resolver) : 0;
	struct stack_place place = resolver_name_stack(resolver, handle, record->time);
	entry.thread = place.thread;
	/* A function's first instruction may belong to one that is inlined into it. */
	for (entry.stack = place.stack;
	     profile->frames.data[profile->stacks.data[entry.stack].frame].inlined;)
		entry.stack = profile->stacks.data[entry.stack].parent;
	if (hit->roles & PROBE_HAS_TAILS) {
		struct return_site site = probed_files_add_site(&calls->files, record->pid,
								profile->threads.data[entry.thread].process,
								hit->return_address);
		entry.site_probed_since = site.probed_since;
		entry.site_is_its_own = site.follows_direct_call;
	}
	calls->has_installed_calls |= hit->roles & PROBE_PER_PROCESS;
	return entry;
}

static void handle(void *state, struct record **record)
{
	struct calls_state *calls = state;
	struct timed_hit hit = {.time = (*record)->time, .pid = (*record)->pid, .tid = (*record)->tid};
	struct str payload = (*record)->payloads[PAYLOAD_OWN];
	calls->hits++;
	/* Until its exec, a command's process runs Cairn's own code, and has no thread here. */
	if (payload.len != sizeof hit.probe || !threads_find(&calls->recording->threads, hit.tid))
		return;
	memcpy(&hit.probe, payload.ptr, sizeof hit.probe);
	pairing_arrive(&calls->pairing, &hit);
	if (hit.probe.roles & PROBE_ENTRY) {
		struct call_entry entry = describe_entry(calls, *record, &hit.probe);
		pairing_enter(&calls->pairing, &hit, &entry);
		calls->entries++;
	}
	pairing_leave(&calls->pairing, &hit);
}

static void count_sample(struct calls_state *calls, const struct record *sample)
{
	struct recording *recording = calls->recording;
	struct kernel_path path = kernel_path_read(recording->resolver, recording->builder->profile,
						   &calls->kernel_addresses, sample->kernel);
	calls->samples++;
	calls->samples_in_probes += (path.activities & IN_UPROBE) != 0;
}

static void observe(void *state, const struct record *record)
{
	struct calls_state *calls = state;
	const struct perf_record *side_band = &record->side_band;
	if (record->kind == RECORD_SAMPLE && record->period > 1) /* not that of a wait */
		count_sample(calls, record);
	if (record->kind != RECORD_SIDE_BAND || !recording_wants(calls->recording, record->pid))
		return;
	struct cursor body = side_band->body;
	int32_t pid = (int32_t)cursor_u32(&body), parent = (int32_t)cursor_u32(&body);
	struct mapping_event mapping;
	if (side_band->type == PERF_RECORD_FORK && pid != parent)
		probed_files_add_child(&calls->files, pid);
	else if (side_band->type == PERF_RECORD_EXIT ||
		 (side_band->type == PERF_RECORD_COMM && (side_band->misc & PERF_RECORD_MISC_COMM_EXEC)))
		pairing_end_thread(&calls->pairing, record->tid, record->time);
	else if (perf_mapping_decode(side_band, &mapping) && mapping.pid != KERNEL_PID)
		probed_files_add_mapping(&calls->files, &mapping);
}

static void settle(void *state, bool enabled, int64_t now)
{
	struct calls_state *calls = state;
	if (!enabled)
		pairing_end_all(&calls->pairing, now);
}

static uint64_t count_hits(const struct calls_state *calls)
{
	size_t cpus = MAX(libbpf_num_possible_cpus(), 1);
	AUTO(free) uint64_t *counts = xcalloc(cpus, sizeof *counts);
	WITH_PRIVILEGE(TO_SAMPLE);
	bpf_map_lookup_elem(bpf_map__fd(calls->program->maps.hits), &(uint32_t){0}, counts);
	uint64_t hits = 0;
	for (size_t i = 0; i < cpus; i++)
		hits += counts[i];
	return hits;
}

/* Part of a trap passes with interrupts off, and is sampled after it, so the share is a low estimate. */
static void warn_about_cost(const struct calls_state *calls)
{
	if (calls->samples_in_probes >= LEAST_SAMPLES &&
	    calls->samples_in_probes * 100 > calls->samples * TOLERATED_PERCENT)
		builder_warn(calls->recording->builder,
			     "the probes of --calls took at least %.0f%% of the CPU time, which lengthens "
			     "the calls "
			     "around them; probe functions that are called less often",
			     cost_percent(calls->samples_in_probes, calls->samples));
}

static void finish(void *state)
{
	struct calls_state *calls = state;
	struct builder *builder = calls->recording->builder;
	uint64_t *counters = builder->profile->counters, hits = count_hits(calls);
	counters[COUNTER_OPEN_CALLS] = calls->pairing.open_calls;
	counters[COUNTER_MISMATCHED_EXITS] = calls->pairing.inexact_calls;
	/* As the recording stopped, each thread may have been in a probe, counted but not yet heard. */
	counters[COUNTER_LOST_EVENTS] =
		hits > calls->hits + calls->recording->threads.each.len ? hits - calls->hits : 0;
	if (counters[COUNTER_LOST_EVENTS])
		builder_warn(builder,
			     "%" PRIu64 " entries and exits were lost, so any count may be too low; probe "
			     "functions that are called less often",
			     counters[COUNTER_LOST_EVENTS]);
	if (!calls->entries)
		builder_warn(builder, "no function that --calls matches was called during the recording");
	if (calls->without_stack)
		builder_warn(builder,
			     "calls came faster than their stacks could be read, so %" PRIu64
			     " have only a part of theirs",
			     calls->without_stack);
	if (calls->pairing.inexact_calls)
		builder_warn(builder,
			     "the end of %" PRIu64 " calls was not seen, as after a tail call from a new "
			     "place; their durations are marked inexact",
			     calls->pairing.inexact_calls);
	if (calls->has_installed_calls && calls->files.has_late_processes)
		builder_warn(builder, "a system library is probed in a child process only once that has "
				      "started, so its first calls may be missing");
	warn_about_gaps(calls);
	warn_about_cost(calls);
}

const struct event_source calls_source = {.open = open_calls,
					  .close = close_calls,
					  .read = report_backlog,
					  .handle = handle,
					  .observe = observe,
					  .settle = settle,
					  .finish = finish};

#else

static struct error *refuse_calls(struct recording *recording, void **state)
{
	(void)state;
	return recording->options->calls.len
		       ? error_new("--calls needs the bpf engine, which this build lacks")
		       : NULL;
}

const struct event_source calls_source = {.open = refuse_calls};

#endif
