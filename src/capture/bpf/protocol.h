/*
 * What the BPF programs share with user space. Each CPU has a ring, which holds a header for each sample and
 * then its stack and payloads in pieces, and events, which have no stack and are whole in one entry.
 *
 * A reservation's size must be a constant, hence the pieces. The header is reserved first but committed
 * last, so that it can say how many follow. An interrupt may put another sample's entries among them.
 */
#pragma once

#include <linux/types.h>

#include "capture/stream/payload.h"

#define WIRE_PIECE_BYTES 4096		   /* at most, and no page is smaller */
#define WIRE_MEMBER_WORDS ((4 << 20) / 64) /* a bit for each pid, up to the kernel's PID_MAX_LIMIT */
#define WIRE_KERNEL_FRAMES 127
#define WIRE_REGISTERS 34

/* Fixed before the programs are loaded. */
struct wire_settings {
	__u64 ring_bytes;
	__u32 pid_namespace; /* the recorder's, or 0 for the first one */
	__u8 has_members, copies_arguments;
};

/* Both sides change these while the programs run. */
struct wire_state {
	__u64 lost;
	__u64 ended_ns; /* the CPU time of the members' threads that have exited */
	__u64 skipped;	/* ticks of a clock that never reached the program */
	__u64 reach;	/* how far to copy a stack whose top is unknown, such as a fiber's */
	__u64 paused, resumed_at;
};

enum wire_type { WIRE_HEADER, WIRE_STACK, WIRE_PAYLOAD, WIRE_EVENT };

/* The values of enum record_kind. */
enum wire_kind { WIRE_KIND_SAMPLE, WIRE_KIND_STACK, WIRE_KIND_EXEC = 3, WIRE_KIND_OWN };

/* In a perf event's `sig_data`, which the kernel only passes on, to the threads that inherit the event too.
 */
enum wire_trait {
	WIRE_MAY_THIN = 1,
	WIRE_IS_STEADY = 2, /* a clock that ticks in user space and in the kernel alike */
	WIRE_IS_WAIT = 4,
	WIRE_IS_COUNTED = 8, /* every so many events, however fast they come */
};

enum wire_user {
	WIRE_USER_NONE, /* a kernel thread, or a process without its memory in exit or exec */
	WIRE_USER_WHOLE,
	WIRE_USER_GUESSED, /* the stack's top is unknown, and the copy stopped at `reach` */
	WIRE_USER_UNSAVED, /* not copied, or the kernel was interrupted while it saved the registers */
};

/* Every entry starts with this. */
struct wire_tag {
	__u32 type;	/* enum wire_type */
	__u32 sequence; /* counts the ring's samples, and ties pieces to their header */
};

struct wire_origin {
	__u64 time;
	__u32 pid, tid, cpu;
	__u16 writer; /* the program's number, which leads to its event source */
	__u16 kind;   /* enum wire_kind, or that source's own */
};

struct wire_header {
	struct wire_tag tag;
	struct wire_origin origin;
	__u64 event_id, period, cgroup_id;
	__u32 passed_over; /* thinned samples that this one stands for too */
	__u8 user;	   /* enum wire_user */
	__u8 is_32_bit, is_costly, knows_goroutine;
	__u32 pieces, bytes, stack_bytes, kernel_frames;
	__u64 pc, known, goroutine_pc, goroutine_sp; /* as in struct snapshot */
	__u64 registers[WIRE_REGISTERS];
	__u64 kernel[WIRE_KERNEL_FRAMES];
};

/* Followed by `size` bytes, and perhaps by room that was not needed. */
struct wire_piece {
	struct wire_tag tag;
	__u32 size;
	__u32 payload; /* for WIRE_PAYLOAD: enum payload_type */
	__u64 address; /* for WIRE_STACK */
};

/* The rest of its entry becomes the record's PAYLOAD_OWN. */
struct wire_event {
	struct wire_tag tag;
	struct wire_origin origin;
};
