#include "runtimes/cpython/observations.h"

#include <sys/param.h>

#include "base/clock.h"
#include "runtimes/cpython/live_walk.h"

#define MOST_COMPARED 64
#define MOST_STEPS 200000
#define MOST_THREADS 65536
#define MOST_OBSERVED (1 << 18)
#define LARGEST_STACK (UINT64_C(1) << 30)

void observations_deinit(struct observations *observations)
{
	vec_deinit(&observations->frames);
	table_deinit(&observations->table);
	map_deinit(&observations->by_address);
	*observations = (struct observations){0};
}

/* pthread_self() lies just above a thread's stack. The main thread's does not, but its state is the oldest.
 */
static uint64_t find_thread_pointer(struct python_codes *codes, uint64_t sp)
{
	const struct python_layout *layout = &codes->layout;
	struct target_memory *memory = &codes->process->memory;
	uint64_t nearest = 0, oldest = 0, steps = 0;
	for (uint64_t interpreter = memory_u64(memory, layout->runtime + layout->interpreters);
	     interpreter && steps++ < MOST_THREADS;
	     interpreter = memory_u64(memory, interpreter + layout->interpreter_next)) {
		for (uint64_t thread = memory_u64(memory, interpreter + layout->interpreter_threads);
		     thread && steps++ < MOST_THREADS;
		     thread = memory_u64(memory, thread + layout->thread_next)) {
			oldest = memory_u64(memory, thread + layout->thread_id);
			if (oldest - sp < LARGEST_STACK && (!nearest || oldest < nearest))
				nearest = oldest;
		}
	}
	return nearest ? nearest : oldest;
}

static void read_frames(struct python_codes *codes, uint64_t thread_pointer, struct python_frames *frames)
{
	const struct python_layout *layout = &codes->layout;
	struct target_memory *memory = &codes->process->memory;
	memory_refresh(memory);
	struct python_walk walk = {0};
	python_walk_begin(&walk, thread_pointer, memory_u64(memory, layout->runtime + layout->interpreters));
	struct python_item item;
	for (size_t steps = 0; steps < MOST_STEPS; steps++) {
		enum python_progress progress = python_walk_step(&walk, layout, &item, memory);
		if (progress == PYTHON_IS_DONE)
			return;
		if (progress == PYTHON_HAS_ITEM)
			python_frames_add(frames, codes, &item);
	}
	python_frames_clear(frames);
}

/* A frame that has returned stays in memory, under whatever has taken its caller's place. */
static bool has_returned(struct python_codes *codes, const struct python_frame *frame)
{
	const struct python_file *file = codes->file;
	if (!file->return_opcodes[0] || frame->offset < 0)
		return false;
	uint8_t opcode = memory_u8(&codes->process->memory, frame->bytecode + (uint64_t)frame->offset);
	return opcode && memchr(file->return_opcodes, opcode, sizeof file->return_opcodes);
}

static bool is_same_frame(const struct python_frame *a, const struct python_frame *b)
{
	return a->address == b->address && a->code == b->code && a->call == b->call;
}

static bool is_novel(const struct observations *observations, const struct python_frame *frame)
{
	uint32_t id = map_get(&observations->by_address, frame->address);
	for (size_t i = 0; id != NO_ID && i < MOST_COMPARED;
	     i++, id = observations->frames.data[id].next_at_address)
		if (observations->frames.data[id].frame.code == frame->code)
			return false;
	return true;
}

static uint32_t note_frame(struct observations *observations, const struct python_frame *frame,
			   uint32_t caller)
{
	const struct observed_frame *outer = caller == NO_ID ? NULL : &observations->frames.data[caller];
	struct observed_frame seen = {*frame,
				      caller,
				      outer ? outer->frame.offset : 0,
				      outer ? outer->depth + 1 : 0,
				      NO_ID,
				      observations->look_count};
	uint64_t hash =
		hash_pair(frame->address + frame->code, id_pair(caller, (uint32_t)seen.caller_offset));
	struct probe probe = table_probe(&observations->table, hash);
	for (uint32_t id; (id = table_next(&observations->table, &probe)) != NO_ID;) {
		struct observed_frame *known = &observations->frames.data[id];
		if (is_same_frame(&known->frame, frame) && known->caller == caller &&
		    known->caller_offset == seen.caller_offset) {
			known->frame = *frame;
			known->seen = seen.seen;
			return id;
		}
	}
	uint32_t *newest = map_slot(&observations->by_address, frame->address);
	seen.next_at_address = *newest;
	return *newest = table_insert(&observations->table, &probe, vec_push(&observations->frames, seen));
}

static uint32_t note_agreement(struct observations *observations, struct python_codes *codes,
			       const struct python_frames *first, const struct python_frames *second)
{
	uint32_t innermost = NO_ID;
	bool has_news = false;
	for (size_t depth = 1; depth <= MIN(first->all.len, second->all.len); depth++) {
		const struct python_frame *a = &first->all.data[first->all.len - depth],
					  *b = &second->all.data[second->all.len - depth];
		if (!is_same_frame(a, b) || a->code == NO_ID || has_returned(codes, a) ||
		    has_returned(codes, b))
			break;
		has_news |= is_novel(observations, b);
		innermost = note_frame(observations, b, innermost);
		if (a->offset != b->offset)
			break;
	}
	note_in_share(&observations->novelty, has_news);
	return innermost;
}

void observations_look(struct observations *observations, struct python_codes *codes, uint64_t sp)
{
	if (observations->frames.len > MOST_OBSERVED)
		observations_deinit(observations);
	/* A thread that has only just started is not in the list yet, and is taken for another. */
	if (!observations->thread_pointer || !(observations->look_count & (observations->look_count - 1)))
		observations->thread_pointer = find_thread_pointer(codes, sp);
	struct python_frames reads[2] = {0};
	for (size_t i = 0; i < ARRAY_LEN(reads); i++)
		read_frames(codes, observations->thread_pointer, &reads[i]);
	if (!reads[0].all.len)
		observations->thread_pointer = 0;
	else if (!codes->process->memory.is_gone) {
		struct look *look = &observations->looks[observations->look_count++ % LOOKS_REMEMBERED];
		*look = (struct look){monotonic_ns(),
				      note_agreement(observations, codes, &reads[0], &reads[1])};
	}
	for (size_t i = 0; i < ARRAY_LEN(reads); i++)
		vec_deinit(&reads[i].all);
}

uint32_t observations_lasting(const struct observations *observations, int64_t time)
{
	uint64_t count = observations->look_count, back = 2;
	const struct look *looks = observations->looks;
	while (back <= MIN(count, LOOKS_REMEMBERED) && looks[(count - back) % LOOKS_REMEMBERED].time > time)
		back++;
	if (back > MIN(count, LOOKS_REMEMBERED))
		return NO_ID;
	uint32_t then = looks[(count - back) % LOOKS_REMEMBERED].innermost,
		 now = looks[(count - 1) % LOOKS_REMEMBERED].innermost;
	const struct observed_frame *frames = observations->frames.data;
	while (then != now && then != NO_ID && now != NO_ID) {
		uint32_t *deeper = frames[then].depth > frames[now].depth ? &then : &now;
		*deeper = frames[*deeper].caller;
	}
	return then == now ? now : NO_ID;
}
