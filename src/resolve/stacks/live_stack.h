/* The stack of a thread that is running, and so may change between any two reads. */
#pragma once

#include "unwind/unwinder.h"

#define LIVE_READ_BYTES (64 << 10)

/* Zero-initialized is empty. Set the first two before each use. */
struct live_stack {
	int32_t tid;
	uint32_t page_size;

	char *buffer;
	struct stack_piece last;
	/* Of the last unwinding, if it was watched. */
	const struct unwinder *watched;
	size_t first_caller;
	u64_vec return_addresses;
};

void live_stack_deinit(struct live_stack *live);
/* At most LIVE_READ_BYTES, up to the first page that is not mapped. The bytes last until the next call. */
struct stack_piece live_stack_read(struct live_stack *live, uint64_t address, size_t size);
/* Adds the callers of the unwinder's frames. False unless they reach the thread's entry. */
bool live_stack_unwind(struct live_stack *live, struct unwinder *unwinder, const struct code_map *map,
		       bool is_watched);
/* Whether the return addresses of the callers that were added are no longer in place. False if they were not
 * watched. */
bool live_stack_callers_changed(struct live_stack *live);
