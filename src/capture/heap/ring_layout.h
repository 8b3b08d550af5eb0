/*
 * The ring that all the processes of a command share with the recorder.
 *
 * It is System V shared memory that is already marked for removal. So it needs no descriptor, which a program
 * might close, and no file, which a recorder that is killed would leave behind; and what a killed program has
 * written is still there.
 *
 * A writer reserves an entry under the lock, fills it, and commits it. The recorder passes over entries that
 * are not committed yet, and gives one up, or the lock, if its thread has died.
 */
#pragma once

#include "capture/heap/protocol.h"
#include "runtimes/cpython/probe.h"

#define RING_VARIABLE "CAIRN_HEAP" /* "SEGMENT:COOKIE", in hexadecimal */
#define RING_BYTES (16 << 20)
#define RING_ALIGNMENT 16
#define RING_REGISTERS 34
#define RING_PIECES 2 /* a signal handler may have a stack of its own */
#define RING_PYTHONS 64
#define RING_STACK_BYTES (RING_BYTES / 8)

enum entry_state { ENTRY_RESERVED = 1, ENTRY_COMMITTED, ENTRY_DONE };

struct ring_tag {
	__u32 size; /* of the whole entry, which never wraps around */
	__u32 state;
	__s32 pid, tid;
};

struct ring_entry {
	struct ring_tag tag;
	__u64 time;
	struct heap_event event;
};

/* It follows the entry of an event that has a stack. The bytes of the pieces come next, then the script's. */
struct ring_stack {
	__u64 pc, known; /* as in struct snapshot */
	__u64 registers[RING_REGISTERS];
	struct ring_piece {
		__u64 address, size;
	} pieces[RING_PIECES];
	__u64 script_bytes;
};

/* Positions count all bytes ever written. */
struct ring {
	/* The recorder writes these. */
	__u64 cookie;
	__u64 interval; /* 0 for the default */
	__u32 is_paused, is_closed;
	__u64 tail;
	__u64 limit;	  /* writers wait here while the recorder lives. Beyond lies room for frees alone */
	__u64 heartbeat;  /* stands still if the ring cannot be emptied */
	__u64 handled_id; /* of the latest block that has been unwound */
	/* How to read the frames of each CPython that has turned up. The oldest makes room. */
	struct python_layout pythons[RING_PYTHONS];

	/* The writers do these. */
	_Alignas(128) __s32 lock; /* the holder's thread id */
	__u32 doorbell, is_rung;  /* a futex that counts the calls for the recorder */
	__u64 head;
	__u64 work;
	__u64 given_up_at; /* the heartbeat for which a writer has waited in vain */
	__u64 lost, lost_free_time;

	_Alignas(128) unsigned char bytes[RING_BYTES];
};

static inline struct ring_tag *ring_tag_at(struct ring *ring, __u64 position)
{
	return (struct ring_tag *)(ring->bytes + position % RING_BYTES);
}

#define RING_LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define RING_STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define RING_ADD(field, value) __atomic_fetch_add(&(field), value, __ATOMIC_RELAXED)
