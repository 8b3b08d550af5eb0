/* Puts the entries of one BPF ring together into records. No size in an entry is trusted. */
#pragma once

#include "capture/stream/record.h"

/* The event source of each BPF program, by the program's number. */
typedef VEC(const struct event_source *) writer_vec;

struct assembly {
	struct record *record;
	uint32_t sequence, pieces_left;
};

struct reassembly {
	const writer_vec *writers;
	size_t most_bytes;	   /* of one sample: the ring's size */
	VEC(struct assembly) open; /* more than one only where a sample interrupted or preempted another */
};

void reassembly_deinit(struct reassembly *reassembly);
/* Takes the ring's next entry, as protocol.h lays it out, and adds the record that it completes, if any. A
 * malformed entry costs its sample, which the batch counts as dropped. */
void reassembly_add(struct reassembly *reassembly, struct str entry, struct record_batch *batch);
