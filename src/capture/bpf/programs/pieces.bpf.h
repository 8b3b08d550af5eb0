/* Writes the pieces that follow a sample's header: its stack and its payloads. */
#pragma once

#include "capture/bpf/programs/shared.bpf.h"

/* The pieces of one sample so far. It is apart from the sample, so that bpf_loop() can be given it. */
struct pieces {
	void *ring;
	__u32 sequence, count, bytes;
	bool failed;
};

/* Room for `capacity` bytes after the piece, which is a constant of at most WIRE_PIECE_BYTES. Unless it is
 * NULL, pass it to piece_submit() or bpf_ringbuf_discard(). Without room, the whole sample is lost. */
static __always_inline struct wire_piece *piece_reserve(struct pieces *pieces, __u32 capacity)
{
	struct wire_piece *piece = bpf_ringbuf_reserve(pieces->ring, sizeof *piece + capacity, 0);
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
