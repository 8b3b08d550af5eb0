/* Copies the thread's Python frames at a sampled allocation, as runtimes/cpython/probe.h describes. */
#pragma once

#include "capture/heap/preload/system.h"

struct python_copy {
	const unsigned char *bytes; /* NULL if there are none */
	size_t size;
	uint64_t work; /* that it took, as heap_sample_work() counts */
};

/* Whether the program is a CPython. */
bool python_init(void);
/* Whether it has been told to take its small objects from malloc() too. */
bool python_uses_malloc(void);

/* Signals must be blocked until the copy is released. */
struct python_copy python_copy_frames(struct ring *ring);
void python_release(const struct python_copy *copy);

/* The recorder finds out how to read the frames once it has unwound a sample. A Python waits for that at its
 * first, or its first moments would have no frames. */
void python_await_layout(struct ring *ring, uint64_t id);
