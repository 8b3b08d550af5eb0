/* Turns what the kernel wrote to a perf ring into records, without the unfilled part of a stack's copy. */
#pragma once

#include "capture/perf/open_events.h"

struct kernel_reader {
	const struct open_events *opened;
	struct record_batch *batch;
	struct perf_chain chain;
};

void kernel_reader_deinit(struct kernel_reader *reader);
/* For rings_read(); `context` is the reader. */
void kernel_reader_take(void *context, const struct perf_record *raw);
