/* Turns what the kernel wrote to a perf ring into records. */
#pragma once

#include "capture/perf/bystanders.h"
#include "capture/perf/open_events.h"

struct kernel_reader {
	const struct open_events *opened;
	struct bystanders *bystanders;
	struct record_batch *batch;
	struct perf_chain chain;
};

void kernel_reader_deinit(struct kernel_reader *reader);
/* For a ring_reader; `context` is the kernel_reader. */
bool kernel_reader_inspect(const void *context, const struct perf_record *raw, struct str *stack);
void kernel_reader_take(void *context, const struct perf_record *raw);
