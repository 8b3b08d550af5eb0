#include "capture/heap/preload/sampler.h"

#include <string.h>
#include <unistd.h>

#include "capture/heap/preload/next.h"
#include "capture/heap/preload/python.h"
#include "capture/heap/preload/stack.h"
#include "capture/heap/preload/writer.h"

#define NEVER (INT64_MAX / 2)
#define CERTAIN (UINT64_C(1) << 52) /* the `out_of` of a block's chances */
#define LN_2 0.6931471805599453

PER_THREAD int64_t bytes_to_sample;
size_t least_counted = 1;

static PER_THREAD uint64_t drawn_interval; /* of the present countdown; 0 before the first */
static PER_THREAD uint64_t random_state;
static struct ring *ring;
static bool has_started, has_mappings;

/* The loader allocates before there is an environment, and other libraries may before this constructor. */
__attribute__((constructor)) static void start(void)
{
	if (!environ || __atomic_exchange_n(&has_started, true, __ATOMIC_ACQ_REL))
		return;
	WITHOUT_SIGNALS;
	next_find_all();
	struct ring *found = program_has_own_allocator() ? NULL : writer_attach(environ);
	if (!found)
		return;
	system_init(find_symbol(VDSO_CLOCK));
	kept_init();
	least_counted = found->interval ? 1 : LEAST_COUNTED_BYTES;
	writer_send(found,
		    (struct heap_event){.kind = HEAP_HELLO,
					.hides_small_objects = python_init() && !python_uses_malloc()});
	ring = found;
}

static bool is_recording(void)
{
	if (!has_started)
		start();
	return ring && !RING_LOAD(ring->is_closed);
}

/* SplitMix64. The ring's head keeps forked children from drawing what their parent does. */
static uint64_t next_random(void)
{
	uint64_t bits = random_state += 0x9e3779b97f4a7c15 + RING_LOAD(ring->head);
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

/* The program may have no libm, hence these two series. This is -ln(u) for u = bits / 2^64. */
static double exponential_from(uint64_t bits)
{
	int halvings = __builtin_clzll(bits | 1);
	double mantissa = (double)((bits | 1) << halvings) * 0x1p-64; /* from 1/2 to 1 */
	double ratio = (1 - mantissa) / (1 + mantissa), sum = 0;
	for (int power = 13; power > 0; power -= 2)
		sum = sum * ratio * ratio + 1.0 / power;
	return halvings * LN_2 + 2 * ratio * sum;
}

/* 1 - exp(-x) */
static double chance_within(double x)
{
	enum { HALVINGS = 10 };
	if (x > 32)
		return 1;
	x /= 1 << HALVINGS;
	double chance = x * (1 - x / 2 * (1 - x / 3 * (1 - x / 4)));
	for (int i = 0; i < HALVINGS; i++)
		chance *= 2 - chance;
	return chance;
}

static void draw_countdown(void)
{
	drawn_interval = ring->interval ? ring->interval : heap_default_interval(RING_LOAD(ring->work));
	bytes_to_sample = 1;
	if (drawn_interval > 1)
		bytes_to_sample += (int64_t)(exponential_from(next_random()) * (double)drawn_interval);
}

/* The id of a block is the position of its entry. Gives that, or 0 if the event was lost. */
static uint64_t write_with_stack(struct heap_event event, const void *block, struct ring_stack *stack,
				 const struct python_copy *script)
{
	size_t stack_bytes = stack_measure(stack);
	uint64_t position;
	struct ring_entry *entry =
		writer_reserve(ring, event.kind, sizeof *stack + stack_bytes + script->size, &position);
	if (!entry)
		return 0;
	struct ring_stack *copy = (struct ring_stack *)(entry + 1);
	unsigned char *end = stack_copy(stack, (unsigned char *)(copy + 1));
	if ((stack->script_bytes = script->size))
		memcpy(end, script->bytes, script->size);
	*copy = *stack;
	entry->event = event;
	RING_ADD(ring->work, heap_sample_work(stack_bytes) + script->work);
	if (block && !kept_add(block, entry->event.id = position)) {
		RING_ADD(ring->lost, 1);
		RING_STORE(entry->tag.state, ENTRY_DONE);
		return 0;
	}
	writer_commit(entry);
	return position;
}

/* The recorder unwinds from here, and leaves this library's frames out. */
__attribute__((noinline)) static void send_with_stack(struct heap_event event, const void *block)
{
	WITHOUT_SIGNALS;
	struct ring_stack stack = {0};
	save_registers(&stack);
	struct python_copy script = python_copy_frames(ring);
	uint64_t id = write_with_stack(event, block, &stack, &script);
	python_release(&script);
	if (id && block)
		python_await_layout(ring, id);
}

void sample_block(void *block, size_t size, const void *caller)
{
	if (!is_recording()) {
		bytes_to_sample = has_started ? NEVER : 0;
		return;
	}
	size_t counted = size > least_counted ? size : least_counted;
	if (!drawn_interval) {
		random_state = now_ns() ^ (uint64_t)own_ids().tid << 40;
		draw_countdown();
		if ((bytes_to_sample -= (int64_t)counted) > 0)
			return;
	}
	double chance = drawn_interval > 1 ? chance_within((double)counted / (double)drawn_interval) : 1;
	draw_countdown();
	if (RING_LOAD(ring->is_paused) || is_allocator_code(caller))
		return;
	/* A block that is known already was freed by a way that has no wrapper. */
	note_free(block);
	send_with_stack((struct heap_event){.kind = HEAP_ALLOCATE,
					    .size = size,
					    .chances = (uint64_t)(chance * CERTAIN),
					    .out_of = CERTAIN},
			block);
}

uint64_t forget_kept_block(const void *block)
{
	if (!kept_likely_has(block))
		return 0;
	WITHOUT_SIGNALS;
	return kept_remove(block);
}

static void send_free(uint64_t id)
{
	if (id && is_recording())
		writer_send(ring, (struct heap_event){.kind = HEAP_FREE, .id = id});
}

void free_kept_block(const void *block)
{
	if (!kept_likely_has(block))
		return;
	WITHOUT_SIGNALS;
	send_free(kept_remove(block));
}

void settle_old_block(const void *block, uint64_t id, bool is_freed)
{
	WITHOUT_SIGNALS;
	if (is_freed)
		send_free(id);
	else
		kept_add(block, id);
}

void note_mapping(struct heap_event event, const void *caller)
{
	if (!is_recording() || is_allocator_code(caller) || (event.kind != HEAP_MAP && !has_mappings))
		return;
	has_mappings = true;
	if (event.kind == HEAP_UNMAP) {
		WITHOUT_SIGNALS;
		writer_send(ring, event);
	} else if (event.kind == HEAP_REMAP || !RING_LOAD(ring->is_paused)) {
		send_with_stack(event, NULL);
	}
}
