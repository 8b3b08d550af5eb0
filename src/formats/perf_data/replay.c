#include "formats/perf_data/replay.h"

#include <inttypes.h>
#include <sys/param.h>

#include "binary/kernel/kernel.h"
#include "formats/import.h"
#include "formats/perf_data/samples.h"

#define KERNEL_PATH STR("[kernel.kallsyms]")

enum { MISC_LOST_TO_FILTER = 1 << 15 };

/* The kernel comes as "[kernel.kallsyms]_text" with that symbol's address for an offset. Old versions
 * of perf start it at address 0. */
static void place_kernel(struct mapping_event *mapping, struct str *build_id_path)
{
	if (!str_starts_with(mapping->path, KERNEL_PATH))
		return;
	*build_id_path = KERNEL_PATH;
	if (mapping->offset > mapping->start && mapping->offset - mapping->start < mapping->size) {
		mapping->size -= mapping->offset - mapping->start;
		mapping->start = mapping->offset;
	}
}

/* In pipe mode perf gives no build ids. Each boot moves the kernel, so its place tells nearly as much. */
static bool maps_running_kernel(const struct perf_header *header, const struct mapping_event *mapping)
{
	struct str symbol = mapping->path;
	return header->names_this_host && header->names_this_release &&
	       str_strip_prefix(&symbol, KERNEL_PATH) && kernel_running_has(symbol, mapping->offset);
}

static void replay_mapping(struct replay *replay, const struct perf_record *record)
{
	struct mapping_event mapping;
	if (!perf_mapping_decode(record, &mapping))
		return;
	struct str build_id_path = mapping.path;
	place_kernel(&mapping, &build_id_path);
	/* perf lists the vDSO of 32-bit processes under a name of its own. */
	if (str_equal(mapping.path, STR("[vdso]")) && mapping.start <= UINT32_MAX &&
	    perf_header_build_id(replay->header, STR("[vdso32]")).len)
		build_id_path = STR("[vdso32]");
	if (!mapping.build_id.len)
		mapping.build_id = perf_header_build_id(replay->header, build_id_path);
	SCOPED(strbuf_deinit) struct strbuf running = {0};
	if (!mapping.build_id.len && maps_running_kernel(replay->header, &mapping)) {
		kernel_running_build_id(&running);
		mapping.build_id = strbuf_str(&running);
	}
	resolver_map(replay->resolver, &mapping);
}

/* Since 6.1, perf ends a file with records of this type, without a time, that repeat the rings' losses. */
static void replay_lost_samples(struct replay *replay, const struct perf_record *record)
{
	const struct perf_event *event = perf_events_of_record(&replay->header->events, record);
	struct perf_sample trailer;
	struct cursor body = record->body;
	if (record->misc & MISC_LOST_TO_FILTER)
		return;
	if (event && perf_trailer_decode(&event->attr, record, &trailer) && trailer.time)
		replay->builder->profile->counters[COUNTER_LOST] += cursor_u64(&body);
	else
		replay->lost_by_summary += cursor_u64(&body);
}

static void start_resolver(struct replay *replay)
{
	replay->resolver = import_resolver(replay->builder, replay->source->options, replay->header->machine);
	resolver_rename(replay->resolver, 0, 0, STR("swapper"));
}

void replay_record(struct replay *replay, const struct perf_record *record)
{
	if (!replay->resolver)
		start_resolver(replay);
	struct cursor body = record->body;
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		replay_sample(replay, record);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		replay_deferred_chain(replay, record);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		replay_mapping(replay, record);
		break;
	case PERF_RECORD_LOST:
		cursor_u64(&body);
		replay->lost_in_rings += cursor_u64(&body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		replay_lost_samples(replay, record);
		break;
	case PERF_RECORD_THROTTLE:
		replay->builder->profile->counters[COUNTER_THROTTLED]++;
		break;
	default:
		perf_record_apply(record, replay->resolver);
	}
}

static void add_warnings(const struct replay *replay)
{
	const char *path = replay->source->path;
	if (replay->cut_by_copy)
		builder_warn(replay->builder,
			     "%s: perf cut %" PRIu64 " of %" PRIu64
			     " stacks short, by copying too little of them; "
			     "they hang under [truncated]. 'cairn record' avoids that",
			     path, replay->cut_by_copy, replay->samples);
	if (replay->unreadable)
		builder_warn(replay->builder,
			     "%s: left out the samples that fit none of the file's events: %" PRIu64, path,
			     replay->unreadable);
}

void replay_finish(struct replay *replay)
{
	vec_foreach (event, &replay->header->events.list)
		if (!perf_event_is_dummy(event))
			perf_event_metric(event, replay->builder);
	replay->builder->profile->counters[COUNTER_LOST] +=
		MAX(replay->lost_in_rings, replay->lost_by_summary);
	replay_give_up_deferred(replay, replay->deferred.len);
	add_warnings(replay);
	if (replay->resolver)
		resolver_finish(replay->resolver);
	resolver_destroy(TAKE(replay->resolver));
	perf_chain_deinit(&replay->chain);
	vec_deinit(&replay->deferred);
	map_deinit(&replay->counter_ids);
	map_deinit(&replay->counter_index);
	vec_deinit(&replay->counts);
}
