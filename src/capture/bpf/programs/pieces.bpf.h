/* Writes the pieces that follow a sample's header: its stack and its payloads. */
#pragma once

#include "capture/bpf/programs/shared.bpf.h"

/* The pieces of one sample so far. */
struct pieces {
	__u32 sequence, count, bytes;
	bool failed;
};

/* Room for `capacity` bytes after the piece, which is a constant of at most WIRE_PIECE_BYTES. Unless it is
 * NULL, pass it to piece_submit() or bpf_ringbuf_discard(). Without room, the whole sample is lost. */
static __always_inline struct wire_piece *piece_reserve(void *ring, struct pieces *pieces, __u32 capacity)
{
	struct wire_piece *piece = bpf_ringbuf_reserve(ring, sizeof *piece + capacity, 0);
	if (!piece)
		pieces->failed = true;
	return piece;
}

static __always_inline void piece_submit(struct pieces *pieces, struct wire_piece *piece, enum wire_type type,
					 __u32 size)
{
	piece->tag = (struct wire_tag){type, pieces->sequence};
	piece->size = size;
	bpf_ringbuf_submit(piece, BPF_RB_NO_WAKEUP);
	pieces->count++;
	pieces->bytes += size;
}

/* For a reserved piece that has been filled in place. Pieces of one type in a row make one payload. */
static __always_inline void piece_submit_payload(struct pieces *pieces, struct wire_piece *piece,
						 enum payload_type type, __u32 size)
{
	piece->payload = type;
	piece_submit(pieces, piece, WIRE_PAYLOAD, size);
}

struct copy {
	struct pieces pieces;
	__u64 next, end;
	enum wire_type type;
	enum payload_type payload;
	void *ring;
};

/* Copies up to the end of a page. One that is not resident is a hole, and the stack goes on above it. */
static long copy_piece(__u32 index, struct copy *copy)
{
	__u64 address = copy->next, size = WIRE_PIECE_BYTES - address % WIRE_PIECE_BYTES;
	if (address >= copy->end)
		return 1;
	if (size > copy->end - address)
		size = copy->end - address;
	copy->next += size;
	struct wire_piece *piece = piece_reserve(copy->ring, &copy->pieces, WIRE_PIECE_BYTES);
	if (!piece)
		return 1;
	barrier_var(size);
	if (size > WIRE_PIECE_BYTES || bpf_probe_read_user(piece + 1, size, (void *)address) != 0) {
		bpf_ringbuf_discard(piece, BPF_RB_NO_WAKEUP);
		return 0;
	}
	piece->address = address;
	piece->payload = copy->payload;
	piece_submit(&copy->pieces, piece, copy->type, size);
	return 0;
}

/* `payload` matters only for the type WIRE_PAYLOAD. */
VERIFIED_ONCE int copy_memory(struct pieces *pieces, __u64 start, __u64 end, enum wire_type type,
			      enum payload_type payload)
{
	if (!pieces || start >= end)
		return 0;
	struct copy copy = {*pieces, start, end, type, payload};
	if ((copy.ring = cpu_ring()))
		bpf_loop(settings.ring_bytes / WIRE_PIECE_BYTES, copy_piece, &copy, 0);
	*pieces = copy.pieces;
	return 0;
}

static __always_inline void copy_stack(struct pieces *pieces, __u64 start, __u64 end)
{
	copy_memory(pieces, start, end, WIRE_STACK, PAYLOAD_OWN);
}
