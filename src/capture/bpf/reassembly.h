/* Puts the headers and pieces of one BPF ring together into records. Zero-initialized is empty. */
#pragma once

#include "capture/stream/record.h"

struct assembly {
	struct record *record;
	uint32_t pieces_left;
};

struct reassembly {
	VEC(struct assembly) open; /* more than one only where a sample interrupted another */
};

void reassembly_deinit(struct reassembly *reassembly);
/* Takes the ring's next entry, as protocol.h lays it out, and adds the record that it completes, if any. */
void reassembly_add(struct reassembly *reassembly, const void *entry, struct record_batch *batch);
