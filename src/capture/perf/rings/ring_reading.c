#include "capture/perf/rings/ring_reading.h"

#include <sys/param.h>

enum {
	MOST_SCRATCH_BYTES = 256 << 20,
	SCRATCH_PER_RING_BYTE = 16,
	FILLING_PART = 16,		      /* a ring is filling up once this part of it is used */
	LARGEST_TASK_RECORD = PATH_MAX + 512, /* a mapping, and the notice of a loss before it */
};

/* One record. */
struct ring_copy {
	struct ring_copy *next;
	uint64_t position; /* in the ring */
	struct perf_record record;
	char body[];
};

void ring_reader_init(struct ring_reader *reader, struct rings *rings, inspect_function *inspect,
		      const void *context)
{
	*reader = (struct ring_reader){.rings = rings, .inspect = inspect, .context = context};
	scratch_init(&reader->scratch,
		     MIN(SCRATCH_PER_RING_BYTE * rings->bytes * rings->each.len, MOST_SCRATCH_BYTES));
}

static void destroy_copy(struct ring_reader *reader, struct ring_copy *copy)
{
	if (!scratch_give_back(&reader->scratch, copy))
		free(copy);
}

/* Gives the oldest, which leads to the others. */
static struct ring_copy *take_copies(struct ring *ring)
{
	struct ring_copy *newest = __atomic_exchange_n(&ring->newest_copy, NULL, __ATOMIC_ACQUIRE),
			 *oldest = NULL;
	while (newest) {
		struct ring_copy *copy = newest;
		newest = copy->next;
		copy->next = oldest;
		oldest = copy;
	}
	return oldest;
}

/* Whatever is left is in the scratch memory, as ring_reader_read() leaves none of its own copies. */
void ring_reader_deinit(struct ring_reader *reader)
{
	scratch_deinit(&reader->scratch);
}

/* Records are multiples of 8 bytes, so a header never wraps. */
static struct str record_at(const struct ring *ring, size_t ring_bytes, uint64_t position, char *wrapped)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t at = position & (ring_bytes - 1), to_end = ring_bytes - at;
	size_t size = ((const struct perf_event_header *)(data + at))->size;
	if (size <= to_end)
		return (struct str){data + at, size};
	memcpy(mempcpy(wrapped, data + at, to_end), data, size - to_end);
	return (struct str){wrapped, size};
}

static struct perf_record decode_header(struct str bytes)
{
	struct perf_record record = {.body = cursor_over("perf ring", bytes, 0)};
	record.type = cursor_u32(&record.body);
	record.misc = cursor_u16(&record.body);
	cursor_u16(&record.body);
	return record;
}

/* The kernel's copy of a stack is its size, its bytes, and how many of those are filled. */
static struct ring_copy *copy_record(struct ring_reader *reader, struct perf_record record, struct str stack,
				     bool may_wait)
{
	struct str fields = {record.body.at, record.body.left};
	uint64_t filled = stack.len;
	if (stack.ptr)
		fields = str_between(fields.ptr, stack.ptr - sizeof filled);
	size_t size = fields.len + (stack.ptr ? stack.len + 2 * sizeof filled : 0);
	struct ring_copy *copy = scratch_take(&reader->scratch, sizeof *copy + size);
	if (!copy && !may_wait)
		return NULL;
	copy = copy ? copy : xmalloc(sizeof *copy + size);
	char *end = mempcpy(copy->body, fields.ptr, fields.len);
	if (stack.ptr) {
		end = mempcpy(end, &filled, sizeof filled);
		end = mempcpy(end, stack.ptr, stack.len);
		memcpy(end, &filled, sizeof filled);
	}
	copy->record = record;
	copy->record.body = cursor_over("perf ring", (struct str){copy->body, size}, 0);
	return copy;
}

static void offer(struct ring_reader *reader, struct ring *ring, struct ring_copy *copy)
{
	/* If the tail has moved, the kernel may have written over the record. Adding orders this after the
	 * copying. */
	if (__atomic_fetch_add(&ring->page->data_tail, 0, __ATOMIC_ACQ_REL) != copy->position) {
		destroy_copy(reader, copy);
		return;
	}
	copy->next = __atomic_load_n(&ring->newest_copy, __ATOMIC_RELAXED);
	while (!__atomic_compare_exchange_n(&ring->newest_copy, &copy->next, copy, true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED))
		;
}

static uint64_t tail_of(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_tail, __ATOMIC_ACQUIRE);
}

static uint64_t head_of(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static void copy_out(struct ring_reader *reader, struct ring *ring, bool may_wait)
{
	char wrapped[UINT16_MAX];
	for (__u64 head = head_of(ring), tail; (tail = tail_of(ring)) < head;) {
		struct str bytes = record_at(ring, reader->rings->bytes, tail, wrapped), stack = {0};
		struct perf_record record = decode_header(bytes);
		if (reader->inspect(reader->context, &record, &stack)) {
			struct ring_copy *copy = copy_record(reader, record, stack, may_wait);
			if (!copy)
				return;
			copy->position = tail;
			offer(reader, ring, copy);
		}
		if (__atomic_compare_exchange_n(&ring->page->data_tail, &tail, tail + bytes.len, false,
						__ATOMIC_RELEASE, __ATOMIC_RELAXED) &&
		    head_of(ring) + LARGEST_TASK_RECORD > tail + reader->rings->bytes)
			__atomic_store_n(&reader->was_full, true, __ATOMIC_RELAXED);
	}
}

void ring_reader_rescue(struct ring_reader *reader)
{
	vec_foreach (ring, &reader->rings->each)
		if (head_of(ring) >= tail_of(ring) + reader->rings->bytes / FILLING_PART)
			copy_out(reader, ring, false);
}

void ring_reader_read(struct ring_reader *reader,
		      void (*take)(void *context, const struct perf_record *record), void *context)
{
	vec_foreach (ring, &reader->rings->each) {
		copy_out(reader, ring, true);
		for (struct ring_copy *copy = take_copies(ring), *next; copy; copy = next) {
			next = copy->next;
			if (copy->position >= ring->passed_on) { /* two threads may have copied it */
				ring->passed_on = copy->position + 1;
				take(context, &copy->record);
			}
			destroy_copy(reader, copy);
		}
	}
}

bool ring_reader_was_full(struct ring_reader *reader)
{
	return __atomic_exchange_n(&reader->was_full, false, __ATOMIC_RELAXED);
}
