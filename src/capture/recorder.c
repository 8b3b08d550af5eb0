#include "capture/recorder.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/privilege.h"
#include "capture/host/host_cpu.h"
#include "capture/host/host_info.h"
#include "capture/host/system.h"
#include "capture/sources.h"
#include "capture/stream/drain.h"

#define SHORT_SCRIPT_NS (3 * NS_PER_SECOND)
#define WORK_SLICE_NS (30 * NS_PER_MS)
#define RECENT_MEMBERS 256
#define LEAST_CLOCK_STEP_NS (10 * NS_PER_MS)

/* Calls a hook of each open source that has it. */
#define CALL_SOURCES(recorder, hook, ...)        \
	vec_foreach (open, &(recorder)->sources) \
		if (open->source->hook)          \
	open->source->hook(open->state, ##__VA_ARGS__)

struct recorder {
	struct recording recording;
	source_vec sources;
	struct drain *drain;
	int64_t created;
	bool is_sampling;
	struct builder_mark opened; /* what the sources entered as they opened */
	int64_t profile_end;
};

/* Without this, pids would name the wrong processes in /proc. */
static struct error *check_proc(void)
{
	char link[32];
	ssize_t len = readlink("/proc/self", link, sizeof link);
	uint64_t pid;
	if (len > 0 && str_to_u64((struct str){link, len}, &pid) && pid == (uint64_t)getpid())
		return NULL;
	return error_new("/proc is missing, or shows another PID namespace; mount this one's:\n"
			 "  unshare --mount-proc cairn record ...");
}

static struct error *open_sources(struct recorder *recorder, const struct event_source *const *table)
{
	WITH_PRIVILEGE(TO_SAMPLE);
	for (; *table; table++) {
		void *state = NULL;
		struct error *err = (*table)->open(&recorder->recording, &state);
		if (state)
			vec_push(&recorder->sources, (struct open_source){*table, state});
		TRY(err);
	}
	return NULL;
}

struct error *recorder_create(const struct recorder_options *options, const struct target *target,
			      struct builder *builder, struct recorder **result)
{
	if (!HOST_CAN_RECORD)
		return error_new("recording works on x86-64 and arm64 only");
	TRY(check_proc());
	AUTO(recorder_destroy) struct recorder *recorder = xcalloc(1, sizeof *recorder);
	recorder->created = monotonic_ns();
	struct recording *recording = &recorder->recording;
	*recording = (struct recording){.options = options,
					.target = target,
					.builder = builder,
					.clock_offset = time_namespace_offset()};
	recording->resolver =
		resolver_create(builder, &(struct resolver_options){.paths = &options->paths,
								    .machine = HOST_CPU.machine,
								    .live = true,
								    .clock_offset = recording->clock_offset});
	host_describe(builder, recording->clock_offset);
	TRY(open_sources(recorder, options->sources ? options->sources : event_sources));
	builder->profile->engine = builder_string(builder, recording->bpf ? STR("bpf") : STR("perf"));
	strbuf_add(&recording->description, strbuf_str(&recording->remarks));
	recorder->opened = builder_mark(builder);
	TRY(drain_create(recording, &recorder->sources, &recorder->drain));
	CALL_SOURCES(recorder, start);
	*result = TAKE(recorder);
	return NULL;
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder)
		return;
	drain_destroy(recorder->drain);
	while (recorder->sources.len) {
		struct open_source open = vec_pop(&recorder->sources);
		open.source->close(open.state);
	}
	vec_deinit(&recorder->sources);
	struct recording *recording = &recorder->recording;
	resolver_destroy(recording->resolver);
	threads_deinit(&recording->threads);
	map_deinit(&recording->members);
	strbuf_deinit(&recording->description);
	strbuf_deinit(&recording->remarks);
	strbuf_deinit(&recording->environment);
	free(recorder);
}

const char *recorder_describe(struct recorder *recorder)
{
	return strbuf_cstr(&recorder->recording.description);
}

struct str recorder_environment(const struct recorder *recorder)
{
	return strbuf_str(&recorder->recording.environment);
}

int recorder_fd(const struct recorder *recorder)
{
	return drain_fd(recorder->drain);
}

/* Takes the record over. */
static void dispatch(struct recorder *recorder, struct record *record)
{
	const struct open_source *owner = NULL;
	vec_foreach (open, &recorder->sources) {
		if (open->source == record->source)
			owner = open;
		else if (open->source->observe)
			open->source->observe(open->state, record);
	}
	if (owner && owner->source->handle)
		owner->source->handle(owner->state, &record);
	drain_give_back(recorder->drain, record);
}

void recorder_work(struct recorder *recorder)
{
	int64_t deadline = monotonic_ns() + WORK_SLICE_NS;
	for (struct record *record; monotonic_ns() < deadline && (record = drain_next(recorder->drain));)
		dispatch(recorder, record);
	CALL_SOURCES(recorder, tick, drain_reached(recorder->drain));
	if (resolver_take_lateness(recorder->recording.resolver) || recorder->recording.wants_haste)
		drain_hurry(recorder->drain);
	recorder->recording.wants_haste = false;
}

/* Works through all that has happened until now, and gives that time. */
static int64_t catch_up(struct recorder *recorder)
{
	int64_t now = drain_catch_up(recorder->drain);
	for (struct record *record;
	     drain_reached(recorder->drain) < now && (record = drain_next(recorder->drain));)
		dispatch(recorder, record);
	return now;
}

static void set_sampling(struct recorder *recorder, bool is_sampling)
{
	if (recorder->is_sampling == is_sampling)
		return;
	recorder->is_sampling = is_sampling;
	interval_vec *recorded = &recorder->recording.builder->profile->recorded;
	int64_t start = recording_now(&recorder->recording);
	if (is_sampling)
		vec_push(recorded, (struct interval){start, start});
	/* The first source's events are enabled last and disabled first, so all that they need is there. */
	for (size_t i = 0, count = recorder->sources.len; i < count; i++) {
		const struct open_source *open = &recorder->sources.data[is_sampling ? count - 1 - i : i];
		if (open->source->set_enabled)
			open->source->set_enabled(open->state, is_sampling);
	}
	int64_t now = catch_up(recorder);
	vec_last(recorded).end = now;
	CALL_SOURCES(recorder, settle, is_sampling, now);
}

void recorder_resume(struct recorder *recorder)
{
	set_sampling(recorder, true);
}

void recorder_pause(struct recorder *recorder)
{
	set_sampling(recorder, false);
}

bool recorder_is_sampling(const struct recorder *recorder)
{
	return recorder->is_sampling;
}

static void flush_sources(struct recorder *recorder)
{
	if (recorder->is_sampling)
		vec_last(&recorder->recording.builder->profile->recorded).end =
			drain_reached(recorder->drain);
	CALL_SOURCES(recorder, flush, drain_reached(recorder->drain));
	struct drain_losses dropped = drain_dropped(recorder->drain);
	uint64_t lost = dropped.samples, *counters = recorder->recording.builder->profile->counters;
	vec_foreach (open, &recorder->sources)
		lost += open->source->lost ? open->source->lost(open->state) : 0;
	counters[COUNTER_LOST] = lost;
	counters[COUNTER_LOST_RECORDS] = dropped.others + recorder->recording.lost_records;
}

bool recorder_is_pressed(const struct recorder *recorder)
{
	return resolver_has_runtimes(recorder->recording.resolver) &&
	       monotonic_ns() - recorder->created < SHORT_SCRIPT_NS;
}

void recorder_flush(struct recorder *recorder)
{
	flush_sources(recorder);
	resolver_flush(recorder->recording.resolver);
}

void recorder_finish(struct recorder *recorder)
{
	recorder_pause(recorder);
	CALL_SOURCES(recorder, finish);
	flush_sources(recorder);
	resolver_finish(recorder->recording.resolver);
}

void recorder_end_profile(struct recorder *recorder)
{
	catch_up(recorder);
	recorder->profile_end = drain_reached(recorder->drain);
	CALL_SOURCES(recorder, cut, recorder->profile_end);
	flush_sources(recorder);
	resolver_end_profile(recorder->recording.resolver);
}

/* The wall clock jumps when it is set, and when the machine has been suspended. Otherwise all profiles get
 * the same zero, so that they meet exactly. */
static void follow_wall_clock(const struct recording *recording)
{
	int64_t zero = clock_ns(CLOCK_REALTIME) - recording_now(recording);
	if (llabs(zero - recording->builder->profile->wall_zero) > LEAST_CLOCK_STEP_NS)
		recording->builder->profile->wall_zero = zero;
}

/* A pid is looked at anew when it is next forked. */
static void drop_former_members(struct recording *recording)
{
	struct map members = {0};
	AUTO_VEC id_vec pids = {0};
	threads_add_processes(&recording->threads, &pids);
	vec_push(&pids, (uint32_t)recording->options->command_pid);
	vec_foreach (pid, &pids)
		if (map_get(&recording->members, *pid) == true)
			*map_slot(&members, *pid) = true;
	/* One that has only just exited may still be sampled on its way out. */
	const struct map *old = &recording->members;
	for (size_t i = old->entries.len - MIN(old->entries.len, RECENT_MEMBERS); i < old->entries.len; i++)
		*map_slot(&members, old->entries.data[i].key) = old->entries.data[i].value;
	map_deinit(&recording->members);
	recording->members = members;
}

int64_t recorder_next_profile(struct recorder *recorder)
{
	struct recording *recording = &recorder->recording;
	AUTO_VEC stack_handle_list stacks = {0};
	CALL_SOURCES(recorder, list_stacks, &stacks);
	AUTO(profile_destroy)
	struct profile *old = resolver_next_profile(recording->resolver, &recorder->opened, &stacks);
	CALL_SOURCES(recorder, renew, old);
	threads_drop_exited(&recording->threads);
	drop_former_members(recording);
	follow_wall_clock(recording);
	struct profile *profile = recording->builder->profile;
	if (recorder->is_sampling)
		vec_push(&profile->recorded, (struct interval){recorder->profile_end, recorder->profile_end});
	return profile->wall_zero + recorder->profile_end;
}
