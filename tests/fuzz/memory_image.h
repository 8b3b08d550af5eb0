/* One sample of a process with a runtime, and all of its memory that was read for that. */
#pragma once

#include "runtimes/runtimes.h"

#define IMAGE_FILE_BYTES 2048
#define IMAGE_NATIVE_FRAMES 64
#define IMAGE_STACK_BYTES (16 << 10)

/* Any number of `struct memory_block` follow. */
struct memory_image {
	/* What Cairn has from the runtime's file, and has checked. It is not damaged. */
	uint64_t runtime, bias;
	char file[IMAGE_FILE_BYTES];

	uint64_t pc, sp, frame_pointer; /* of the innermost frame that the runtime was asked about */
	uint64_t native_count;
	struct native_frame natives[IMAGE_NATIVE_FRAMES];
	char stack[IMAGE_STACK_BYTES]; /* from `sp` on */
};
