#include "capture/heap/ring.h"

#include <inttypes.h>
#include <linux/futex.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "capture/heap/event_record.h"
#include "capture/heap/ring_layout.h"
#include "capture/host/system.h"

_Static_assert(RING_REGISTERS == SNAPSHOT_REGISTERS, "an entry holds a snapshot's registers");

enum {
	WRITABLE_BYTES = RING_BYTES / 4 * 3, /* the rest is for frees while the recorder does not read */
	BACKLOG_BYTES = 24 << 20, /* of records that wait to be unwound; writers wait beyond that */
	SUSPICIOUS_MS = 50,
};

/* What keeps the tail, or the lock, where it is. */
struct obstacle {
	uint64_t position;
	int64_t since_ms;
};

/* Any program that has attached `shared` can write anything there, so all that matters has a copy here. */
struct heap_ring {
	struct ring *shared;
	int segment, wakeup_fd;
	uint64_t cookie, tail;
	int64_t clock_offset, lost_free_time;
	struct obstacle writer, lock_holder;
	size_t pythons;
	pthread_t doorman;
	bool has_doorman, is_closing;
};

/* Programs can only wake a futex, and the drain thread can only wait for a descriptor. */
static void *answer_doorbell(void *context)
{
	struct heap_ring *ring = context;
	pthread_setname_np(pthread_self(), "cairn-heap");
	for (;;) {
		uint32_t rings = RING_LOAD(ring->shared->doorbell);
		if (RING_LOAD(ring->is_closing))
			return NULL;
		eventfd_write(ring->wakeup_fd, 1);
		syscall(SYS_futex, &ring->shared->doorbell, FUTEX_WAIT, rings, NULL);
	}
}

static struct error *attach_segment(struct heap_ring *ring, uid_t owner, uint64_t interval)
{
	ring->segment = shmget(IPC_PRIVATE, sizeof *ring->shared, 0600);
	if (ring->segment < 0)
		return error_errno("cannot make %d MiB of shared memory for --heap", RING_BYTES >> 20);
	struct ring *shared = shmat(ring->segment, NULL, 0);
	struct error *err =
		(intptr_t)shared == -1 ? error_errno("cannot attach the shared memory for --heap") : NULL;
	shmctl(ring->segment, IPC_RMID, NULL);
	if ((intptr_t)shared == -1)
		return err;
	ring->shared = shared;
	shared->cookie = ring->cookie;
	shared->interval = interval;
	shared->is_paused = true;
	shared->limit = WRITABLE_BYTES;
	shared->heartbeat = 1;
	struct shmid_ds rights = {.shm_perm = {.uid = owner, .gid = getegid(), .mode = 0600}};
	return shmctl(ring->segment, IPC_SET, &rights) < 0
		       ? error_errno("cannot share memory with the command")
		       : NULL;
}

static struct error *set_up(struct heap_ring *ring, uid_t owner, uint64_t interval)
{
	if (ring->wakeup_fd < 0 || getrandom(&ring->cookie, sizeof ring->cookie, 0) < 0)
		return error_errno("cannot prepare --heap");
	TRY(attach_segment(ring, owner, interval));
	TRY(start_background_thread(&ring->doorman, answer_doorbell, ring));
	ring->has_doorman = true;
	return NULL;
}

struct error *heap_ring_create(uid_t owner, uint64_t interval, int64_t clock_offset,
			       struct heap_ring **result)
{
	struct heap_ring *ring = xcalloc(1, sizeof *ring);
	ring->clock_offset = clock_offset;
	ring->lost_free_time = -clock_offset;
	ring->wakeup_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	struct error *err = set_up(ring, owner, interval);
	if (err)
		heap_ring_destroy(ring);
	else
		*result = ring;
	return err;
}

void heap_ring_destroy(struct heap_ring *ring)
{
	if (!ring)
		return;
	if (ring->has_doorman) {
		RING_STORE(ring->shared->is_closed, true);
		RING_STORE(ring->is_closing, true);
		__atomic_fetch_add(&ring->shared->doorbell, 1, __ATOMIC_SEQ_CST);
		syscall(SYS_futex, &ring->shared->doorbell, FUTEX_WAKE, INT32_MAX);
		pthread_join(ring->doorman, NULL);
	}
	if (ring->shared)
		shmdt(ring->shared);
	close_at_exit(&ring->wakeup_fd);
	free(ring);
}

void heap_ring_add_variable(const struct heap_ring *ring, struct strbuf *environment)
{
	strbuf_printf(environment, RING_VARIABLE "=%x:%" PRIx64, (unsigned)ring->segment, ring->cookie);
	strbuf_add_char(environment, '\0');
}

void heap_ring_set_paused(struct heap_ring *ring, bool paused)
{
	RING_STORE(ring->shared->is_paused, paused);
}

int heap_ring_fd(const struct heap_ring *ring)
{
	return ring->wakeup_fd;
}

/* False if the sizes do not fit the entry. */
static bool add_stack(struct record *record, struct cursor body)
{
	struct ring_stack stack;
	struct str head = cursor_bytes(&body, sizeof stack);
	if (body.failed)
		return false;
	memcpy(&stack, head.ptr, sizeof stack);
	record->snapshot.pc = stack.pc;
	record->snapshot.known = stack.known & ((UINT64_C(1) << SNAPSHOT_REGISTERS) - 1);
	record->snapshot.may_join = stack.pieces[0].size == RING_STACK_BYTES;
	memcpy(record->snapshot.registers, stack.registers, sizeof stack.registers);
	for (size_t i = 0; i < RING_PIECES; i++)
		if (stack.pieces[i].size)
			record_add_stack(record, stack.pieces[i].address,
					 cursor_bytes(&body, stack.pieces[i].size));
	record_add_payload(record, PAYLOAD_SCRIPT, cursor_bytes(&body, stack.script_bytes));
	return !body.failed;
}

static void take_entry(struct heap_ring *ring, const struct ring_tag *tag, size_t size,
		       struct record_batch *batch)
{
	struct ring_entry entry;
	if (size < sizeof entry)
		return;
	memcpy(&entry, tag, sizeof entry);
	struct str body = {(const char *)tag + sizeof entry, size - sizeof entry};
	int64_t time = (int64_t)MIN(entry.time, (uint64_t)monotonic_ns()) - ring->clock_offset;
	struct record *record = heap_record_create(batch, &entry.event, time, RING_PIECES, body.len);
	record->pid = entry.tag.pid;
	record->tid = entry.tag.tid;
	if (!add_stack(record, cursor_over("the heap's ring", body, 0)))
		record->end = END_NO_USER_STACK;
	record_batch_add(batch, record);
}

static bool has_died(int32_t tid)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	if (!read_text(&text, "/proc/%d/status", tid))
		return true;
	struct str state = str_trim(text_field(strbuf_str(&text), STR("State:")));
	return !state.len || state.ptr[0] == 'Z' || state.ptr[0] == 'X';
}

static bool has_lasted(struct obstacle *obstacle, uint64_t position)
{
	if (obstacle->position != position || !obstacle->since_ms)
		*obstacle = (struct obstacle){position, monotonic_ms()};
	return monotonic_ms() - obstacle->since_ms > SUSPICIOUS_MS;
}

/* Gives whether a thread that lives has been in the way for long: one that is stopped, most likely. */
static bool take_entries(struct heap_ring *ring, struct record_batch *batch)
{
	uint64_t head = MIN(RING_LOAD(ring->shared->head), ring->tail + RING_BYTES);
	bool is_held_up = false;
	for (uint64_t at = ring->tail, size; at < head; at += size) {
		struct ring_tag *tag = ring_tag_at(ring->shared, at);
		uint32_t state = RING_LOAD(tag->state);
		size = RING_LOAD(tag->size);
		if (!size || size % RING_ALIGNMENT || size > RING_BYTES - at % RING_BYTES)
			return true; /* The program has overwritten it. */
		if (state == ENTRY_RESERVED) {
			if (at != ring->tail || !has_lasted(&ring->writer, at))
				continue;
			if ((is_held_up = !has_died(tag->tid)))
				continue;
			state = RING_LOAD(tag->state);
		}
		if (state == ENTRY_COMMITTED)
			take_entry(ring, tag, size, batch);
		tag->state = ENTRY_DONE;
		ring->tail += at == ring->tail ? size : 0;
	}
	return is_held_up;
}

/* Likewise. */
static bool check_lock(struct heap_ring *ring)
{
	int32_t holder = RING_LOAD(ring->shared->lock);
	if (!holder || !has_lasted(&ring->lock_holder, RING_LOAD(ring->shared->head)))
		return false;
	if (!has_died(holder))
		return true;
	__atomic_compare_exchange_n(&ring->shared->lock, &holder, 0, false, __ATOMIC_RELEASE,
				    __ATOMIC_RELAXED);
	return false;
}

void heap_ring_read(struct heap_ring *ring, struct record_batch *batch)
{
	struct ring *shared = ring->shared;
	eventfd_t wakeups;
	eventfd_read(ring->wakeup_fd, &wakeups);
	uint64_t lost_free_time = MIN(RING_LOAD(shared->lost_free_time), (uint64_t)monotonic_ns());
	bool is_held_up = take_entries(ring, batch);
	is_held_up |= check_lock(ring);
	heap_tell_lost_frees(batch, (int64_t)lost_free_time - ring->clock_offset, &ring->lost_free_time);
	RING_STORE(shared->tail, ring->tail);
	if (__atomic_load_n(&batch->in_use, __ATOMIC_RELAXED) < BACKLOG_BYTES)
		RING_STORE(shared->limit, ring->tail + WRITABLE_BYTES);
	if (!is_held_up)
		RING_ADD(shared->heartbeat, 1);
	RING_STORE(shared->is_rung, false);
}

uint64_t heap_ring_lost(const struct heap_ring *ring)
{
	return RING_LOAD(ring->shared->lost);
}

void heap_ring_acknowledge(struct heap_ring *ring, uint64_t id)
{
	if (id > RING_LOAD(ring->shared->handled_id))
		RING_STORE(ring->shared->handled_id, id);
}

/* A layout is known by its `runtime`, which is therefore written last. */
void heap_ring_offer_python(struct heap_ring *ring, struct str bytes)
{
	struct python_layout layout, *slots = ring->shared->pythons;
	if (bytes.len != sizeof layout)
		return;
	memcpy(&layout, bytes.ptr, sizeof layout);
	uint64_t runtime = layout.runtime;
	for (size_t i = 0; i < RING_PYTHONS; i++)
		if (slots[i].runtime == runtime)
			return;
	struct python_layout *slot = &slots[ring->pythons++ % RING_PYTHONS];
	__atomic_store_n(&slot->runtime, 0, __ATOMIC_SEQ_CST);
	layout.runtime = 0;
	*slot = layout;
	RING_STORE(slot->runtime, runtime);
}
