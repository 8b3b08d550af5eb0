/*
 * What the BPF program writes to each CPU's ring: a header for each sample, and then its stack in pieces.
 *
 * A reservation's size must be a constant, hence the pieces. The header is reserved first but committed
 * last, so that it can say how many follow. An interrupt may put another sample's records among them.
 */
#pragma once

#include <linux/types.h>

#define WIRE_PIECE_BYTES 4096
#define WIRE_MEMBER_SLOTS 65536
#define WIRE_KERNEL_FRAMES 127
#define WIRE_REGISTERS 17 /* in the order of their DWARF numbers; the last is the pc */

enum wire_kind { WIRE_HEADER, WIRE_PIECE };

enum wire_user {
	WIRE_USER_NONE, /* a kernel thread, or a process without its memory in exit or exec */
	WIRE_USER_WHOLE,
	WIRE_USER_GUESSED, /* the stack's top is unknown, and the copy stopped at `reach` */
	WIRE_USER_32_BIT,
};

struct wire_tag {
	__u64 time; /* also ties pieces to their header */
	__u32 kind;
	__u32 size; /* of the stack bytes: those of the piece, or in a header of all pieces */
};

struct wire_header {
	struct wire_tag tag;
	__u64 event_id; /* 0 for the stack of a tracepoint, whose sample comes through the event's own ring */
	__u64 period;
	__u32 passed_over; /* samples whose periods are part of `period` */
	__u32 pid, tid, cpu;
	__u32 user; /* enum wire_user */
	__u32 pieces, kernel_frames;
	__u64 registers[WIRE_REGISTERS];
	__u64 kernel[WIRE_KERNEL_FRAMES];
};

struct wire_piece {
	struct wire_tag tag;
	__u64 address;
	char bytes[WIRE_PIECE_BYTES];
};
