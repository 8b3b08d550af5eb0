#include "capture/heap/preload/writer.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/shm.h>

enum { SPINS = 200, YIELDS = 1000, NAP_NS = 500000, PATIENCE_NS = 1000000000, EXACT_PATIENCE = 3 };

static uint64_t read_hex(const char **text)
{
	uint64_t value = 0;
	for (; **text && **text != ':'; ++*text)
		value = value * 16 + (uint64_t)(**text <= '9' ? **text - '0' : **text - 'a' + 10);
	*text += **text == ':';
	return value;
}

/* The recording may have ended long ago, and its segment's number gone to another. */
static struct ring *attach_segment(const char *text)
{
	uint64_t segment = read_hex(&text), cookie = read_hex(&text);
	struct shmid_ds status = {0};
	if (SYSTEM(shmctl, segment, IPC_STAT, &status) != 0 || status.shm_segsz != sizeof(struct ring))
		return NULL;
	long address = SYSTEM(shmat, segment, NULL, 0);
	if (system_failed(address))
		return NULL;
	struct ring *ring = (struct ring *)address;
	if (ring->cookie == cookie && !RING_LOAD(ring->is_closed))
		return ring;
	SYSTEM(shmdt, ring);
	return NULL;
}

struct ring *writer_attach(char **environment)
{
	static const char prefix[] = RING_VARIABLE "=";
	for (; *environment; environment++)
		if (strncmp(*environment, prefix, sizeof prefix - 1) == 0)
			return attach_segment(*environment + sizeof prefix - 1);
	return NULL;
}

static void ring_doorbell(struct ring *ring)
{
	if (RING_LOAD(ring->is_rung) || __atomic_exchange_n(&ring->is_rung, true, __ATOMIC_ACQ_REL))
		return;
	RING_ADD(ring->doorbell, 1);
	SYSTEM(futex, &ring->doorbell, FUTEX_WAKE, 1);
}

void writer_wait(struct ring *ring)
{
	ring_doorbell(ring);
	SYSTEM(nanosleep, (&(struct timespec){.tv_nsec = NAP_NS}));
}

/* The holder may have been stopped or killed. */
static bool try_lock(struct ring *ring, int32_t tid)
{
	for (int tries = 0; tries < SPINS + YIELDS; tries++) {
		int32_t nobody = 0;
		if (!RING_LOAD(ring->lock) && __atomic_compare_exchange_n(&ring->lock, &nobody, tid, false,
									  __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			return true;
		if (tries >= SPINS)
			SYSTEM(sched_yield);
	}
	return false;
}

/* The tags are written before the head moves, so a writer may die at any point. */
static struct ring_entry *try_reserve(struct ring *ring, struct ring_tag tag, uint64_t limit,
				      uint64_t *position)
{
	if (RING_LOAD(ring->head) + tag.size > limit || !try_lock(ring, tag.tid))
		return NULL;
	uint64_t head = ring->head, left = RING_BYTES - head % RING_BYTES;
	uint64_t start = left < tag.size ? head + left : head;
	bool fits = start + tag.size <= limit;
	if (fits) {
		*ring_tag_at(ring, head) = (struct ring_tag){.size = (uint32_t)left, .state = ENTRY_DONE};
		*ring_tag_at(ring, start) = tag;
		RING_STORE(ring->head, start + tag.size);
	}
	RING_STORE(ring->lock, 0);
	if (start - RING_LOAD(ring->tail) > RING_BYTES / 8)
		ring_doorbell(ring);
	*position = start + 1;
	return fits ? (struct ring_entry *)ring_tag_at(ring, start) : NULL;
}

/* A recorder that lives is waited for, so that the figures are right. Once one writer has found it dead or
 * stopped, none waits again before it has stirred. */
static struct ring_entry *wait_for_room(struct ring *ring, struct ring_tag tag, uint64_t *position)
{
	for (uint64_t last_beat = 0, since = 0;; writer_wait(ring)) {
		struct ring_entry *entry = try_reserve(ring, tag, RING_LOAD(ring->limit), position);
		uint64_t beat = RING_LOAD(ring->heartbeat);
		if (entry || beat == RING_LOAD(ring->given_up_at) || RING_LOAD(ring->is_closed))
			return entry;
		since = beat == last_beat ? since : now_ns();
		last_beat = beat;
		if (now_ns() - since > (uint64_t)PATIENCE_NS * (ring->interval == 1 ? EXACT_PATIENCE : 1))
			RING_STORE(ring->given_up_at, beat);
	}
}

struct ring_entry *writer_reserve(struct ring *ring, enum heap_event_kind kind, size_t extra,
				  uint64_t *position)
{
	size_t size =
		(sizeof(struct ring_entry) + extra + RING_ALIGNMENT - 1) / RING_ALIGNMENT * RING_ALIGNMENT;
	struct thread_ids ids = own_ids();
	struct ring_tag tag = {(uint32_t)size, ENTRY_RESERVED, ids.pid, ids.tid};
	struct ring_entry *entry = wait_for_room(ring, tag, position);
	if (!entry && !extra)
		entry = try_reserve(ring, tag, RING_LOAD(ring->tail) + RING_BYTES, position);
	if (entry)
		return entry;
	RING_ADD(ring->lost, 1);
	if (kind == HEAP_FREE || kind == HEAP_UNMAP || kind == HEAP_REMAP)
		RING_STORE(ring->lost_free_time, now_ns());
	return NULL;
}

void writer_commit(struct ring_entry *entry)
{
	entry->time = now_ns();
	RING_STORE(entry->tag.state, ENTRY_COMMITTED);
}

void writer_send(struct ring *ring, struct heap_event event)
{
	uint64_t position;
	struct ring_entry *entry = writer_reserve(ring, event.kind, 0, &position);
	if (!entry)
		return;
	entry->event = event;
	writer_commit(entry);
}
