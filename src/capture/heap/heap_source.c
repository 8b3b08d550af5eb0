#include "capture/heap/heap_source.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "capture/heap/blind_spots.h"
#include "capture/heap/heap_samples.h"
#include "capture/heap/library.h"
#include "capture/heap/probes.h"
#include "capture/heap/protocol.h"
#include "capture/heap/ring.h"
#include "capture/target/caller.h"

#define LARGEST_INTERVAL (UINT64_C(1) << 40)
#define LARGEST_WEIGHT 0x1p56
enum { MOST_WAITING_BLOCKS = 1 << 15 };

struct heap_state {
	struct recording *recording;
	struct heap_ring *ring;	    /* NULL without a command */
	struct heap_probes *probes; /* NULL if nothing needs them */
	struct heap_blocks blocks;
	struct heap_samples samples;
	struct blind_spots spots;
	uint64_t draws, strangers, truncated, stacks;
	bool has_lost_frees;
};

static void offer_python(void *ring, int32_t tid, struct str layout)
{
	(void)tid;
	heap_ring_offer_python(ring, layout);
}

static struct error *preload(struct heap_state *heap)
{
	struct recording *recording = heap->recording;
	SCOPED(caller_deinit) struct caller caller;
	caller_init(&caller);
	TRY(heap_ring_create(caller.used_sudo ? caller.uid : geteuid(), recording->options->heap_interval,
			     recording->clock_offset, &heap->ring));
	heap_ring_add_variable(heap->ring, &recording->environment);
	recording->heap_prober = (struct prober){offer_python, heap->ring};
	return heap_library_install(&recording->environment);
}

static struct error *open_heap(struct recording *recording, void **state)
{
	const struct recorder_options *options = recording->options;
	if (!options->heap)
		return NULL;
	enum target_kind target = recording->target->kind;
	if (target != TARGET_COMMAND && target != TARGET_PROCESSES)
		return error_usage("--heap needs a command or -p");
	if (options->heap_interval > LARGEST_INTERVAL)
		return error_usage("--heap-interval must be at most %" PRIu64, LARGEST_INTERVAL);
	struct heap_state *heap = *state = xcalloc(1, sizeof *heap);
	heap->recording = recording;
	heap_samples_init(&heap->samples, recording->builder, recording->resolver);
	strbuf_add(&recording->description,
		   options->heap_interval == 1 ? STR(", every allocation") : STR(", the heap"));
	TRY(heap_probes_create(recording, &heap_source, &heap->spots, &heap->probes));
	return target == TARGET_COMMAND ? preload(heap) : NULL;
}

static void close_heap(void *state)
{
	struct heap_state *heap = state;
	heap->recording->heap_prober = (struct prober){0};
	heap_probes_destroy(heap->probes);
	heap_ring_destroy(heap->ring);
	heap_blocks_deinit(&heap->blocks);
	heap_samples_deinit(&heap->samples);
	blind_spots_deinit(&heap->spots);
	free(heap);
}

static void list_fds(void *state, fd_vec *fds)
{
	const struct heap_state *heap = state;
	if (heap->ring)
		vec_push(fds, heap_ring_fd(heap->ring));
}

static void read_events(void *state, struct record_batch *batch)
{
	struct heap_state *heap = state;
	if (heap->ring)
		heap_ring_read(heap->ring, batch);
	if (heap->probes)
		heap_probes_read(heap->probes, batch);
}

/* Up or down by chance, so that sums of whole numbers have no bias. */
static int64_t round_fairly(struct heap_state *heap, double value)
{
	double chance = (double)(hash_pair(++heap->draws, 0) >> 11) * 0x1p-53;
	double whole = floor(fmin(value, LARGEST_WEIGHT));
	return (int64_t)whole + (chance < value - whole);
}

static struct heap_block block_of(struct heap_state *heap, const struct record *record,
				  const struct heap_event *event)
{
	struct raw_sample sample = {.pid = record->pid, .tid = record->tid, .time = record->time};
	record_lend_user_stack(record, &sample);
	double weight = event->kind == HEAP_ALLOCATE && event->chances
				? fmax((double)event->out_of / (double)event->chances, 1)
				: 1;
	struct heap_block block = {.id = event->id,
				   .size = event->size,
				   .bytes = round_fairly(heap, weight * (double)event->size),
				   .count = round_fairly(heap, weight),
				   .start = record->time,
				   .stack = resolver_unwind(heap->recording->resolver, &sample)};
	heap->stacks++;
	heap->truncated += stack_end_status(block.stack.end) == STATUS_TRUNCATED;
	return block;
}

static void take_event(struct heap_state *heap, const struct record *record, const struct heap_event *event)
{
	struct heap_blocks *blocks = &heap->blocks;
	switch (event->kind) {
	case HEAP_ALLOCATE:
		heap_allocate(blocks, record->pid, block_of(heap, record, event));
		break;
	case HEAP_MAP:
		heap_map(blocks, record->pid, block_of(heap, record, event));
		break;
	case HEAP_REMAP:
		if (heap_unmap(blocks, record->pid, event->old_id, event->old_size, record->time))
			heap_map(blocks, record->pid, block_of(heap, record, event));
		break;
	case HEAP_FREE:
		heap_free(blocks, record->pid, event->id, record->time);
		break;
	case HEAP_UNMAP:
		heap_unmap(blocks, record->pid, event->id, event->size, record->time);
		break;
	case HEAP_HELLO:
		blind_spots_hello(&heap->spots, record->pid, event->hides_small_objects);
		break;
	default:
		break;
	}
}

static void handle(void *state, struct record **taken)
{
	struct heap_state *heap = state;
	const struct record *record = *taken;
	struct heap_event event;
	if (record->payloads[PAYLOAD_OWN].len != sizeof event)
		return;
	memcpy(&event, record->payloads[PAYLOAD_OWN].ptr, sizeof event);
	if (event.kind == HEAP_FREES_LOST) {
		heap->has_lost_frees = true;
		heap_end_all(&heap->blocks, FATE_UNKNOWN, record->time);
	} else if (recording_wants(heap->recording, record->pid)) {
		take_event(heap, record, &event);
	} else {
		heap->strangers++;
	}
	if (heap->ring && event.kind == HEAP_ALLOCATE && record->cpu == NO_CPU)
		heap_ring_acknowledge(heap->ring, event.id);
	if (heap->blocks.ended.len >= MOST_WAITING_BLOCKS)
		heap_samples_add_ended(&heap->samples, &heap->blocks.ended);
}

static bool is_last_thread(const struct threads *threads, int32_t pid, int32_t tid)
{
	if (tid != pid && threads_find(threads, pid))
		return false;
	vec_foreach (thread, &threads->each)
		if (!thread->has_exited && thread->pid == pid && thread->tid != tid)
			return false;
	return true;
}

/* What a process holds at its exit has leaked. An exec is a way of freeing it all. */
static void observe(void *state, const struct record *record)
{
	struct heap_state *heap = state;
	const struct perf_record *side_band = &record->side_band;
	if (record->kind != RECORD_SIDE_BAND || !recording_wants(heap->recording, record->pid))
		return;
	struct mapping_event mapping;
	if (side_band->type == PERF_RECORD_EXIT) {
		if (heap_has_process(&heap->blocks, record->pid) &&
		    is_last_thread(&heap->recording->threads, record->pid, record->tid))
			heap_end_process(&heap->blocks, record->pid, FATE_LEAKED, record->time);
	} else if (side_band->type == PERF_RECORD_FORK) {
		struct cursor body = side_band->body;
		int32_t pid = (int32_t)cursor_u32(&body), parent = (int32_t)cursor_u32(&body);
		if (heap->probes && pid != parent)
			heap_probes_add_child(heap->probes, pid);
	} else if (side_band->type == PERF_RECORD_COMM && side_band->misc & PERF_RECORD_MISC_COMM_EXEC) {
		heap_end_process(&heap->blocks, record->pid, FATE_FREED, record->time);
		blind_spots_exec(&heap->spots, record->pid);
	} else if (perf_mapping_decode(side_band, &mapping) && mapping.pid == record->pid) {
		blind_spots_map(&heap->spots, record->pid, mapping.path);
	}
}

/* Frees are followed in either state. */
static void set_enabled(void *state, bool enabled)
{
	struct heap_state *heap = state;
	if (heap->ring)
		heap_ring_set_paused(heap->ring, !enabled);
	if (heap->probes)
		heap_probes_set_paused(heap->probes, !enabled);
}

static void flush(void *state, int64_t reached)
{
	(void)reached;
	struct heap_state *heap = state;
	heap_samples_add_ended(&heap->samples, &heap->blocks.ended);
}

static uint64_t count_lost(void *state)
{
	const struct heap_state *heap = state;
	return (heap->ring ? heap_ring_lost(heap->ring) : 0) +
	       (heap->probes ? heap_probes_lost(heap->probes) : 0);
}

static void add_warnings(struct heap_state *heap)
{
	struct builder *builder = heap->recording->builder;
	uint64_t lost = count_lost(heap);
	if (lost)
		builder_warn(builder,
			     "%" PRIu64
			     " sampled allocations or frees were lost, so the heap's figures are too low; "
			     "a larger --heap-interval makes fewer",
			     lost);
	if (heap->has_lost_frees)
		builder_warn(
			builder,
			"frees were lost, so nothing that was allocated before then counts as leaked, and "
			"the peak may be too high");
	if (heap->strangers)
		builder_warn(
			builder,
			"--heap left out the allocations of processes in another PID namespace; start Cairn "
			"within it");
	if (heap->truncated > heap->stacks / 100)
		builder_warn(builder, "the stacks of %.1f%% of the sampled allocations are truncated",
			     cost_percent(heap->truncated, heap->stacks));
	blind_spots_warn(&heap->spots, heap->recording->bpf != NULL, builder);
}

static void finish(void *state)
{
	struct heap_state *heap = state;
	heap_end_all(&heap->blocks, FATE_LEAKED, recording_now(heap->recording));
	heap_samples_add_ended(&heap->samples, &heap->blocks.ended);
	heap_samples_add_peak(&heap->samples, &heap->blocks.at_peak);
	add_warnings(heap);
}

const struct event_source heap_source = {.open = open_heap,
					 .close = close_heap,
					 .list_fds = list_fds,
					 .read = read_events,
					 .handle = handle,
					 .observe = observe,
					 .set_enabled = set_enabled,
					 .flush = flush,
					 .finish = finish,
					 .lost = count_lost};
