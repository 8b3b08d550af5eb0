/*
 * The sampled blocks that are not freed yet, and the peak. A block leaves here when its fate is known, so
 * memory follows what is live and not the length of the run.
 */
#pragma once

#include "base/map.h"
#include "resolve/stacks/stack_handle.h"

struct heap_block {
	uint64_t id;   /* a mapping's address */
	uint64_t size; /* as it was asked for */
	int64_t bytes; /* that it stands for */
	int64_t count; /* of the allocations that it stands for */
	int64_t start;
	uint64_t serial; /* 0 once it has left */
	struct stack_handle stack;
};

enum block_fate { FATE_FREED, FATE_LEAKED, FATE_UNKNOWN };

struct ended_block {
	struct heap_block block;
	int64_t end;
	enum block_fate fate;
};

typedef VEC(struct heap_block) block_vec;
typedef VEC(struct ended_block) ended_vec;

struct process_heap {
	block_vec blocks, mappings; /* each by id */
	size_t left;		    /* how many of the blocks have left */
};

/* Zero-initialized is empty. */
struct heap_blocks {
	ended_vec ended;   /* the caller empties it */
	ended_vec at_peak; /* those that have ended, of the blocks that were live at the peak so far */

	struct map by_pid;
	VEC(struct process_heap) processes;
	uint64_t serial, peak_serial;
	cost_t level, peak;
};

void heap_blocks_deinit(struct heap_blocks *heap);

void heap_allocate(struct heap_blocks *heap, int32_t pid, struct heap_block block);
/* An id that is not known is no fault: the block may be from before the recording. */
void heap_free(struct heap_blocks *heap, int32_t pid, uint64_t id, int64_t time);

/* It replaces what it overlaps. */
void heap_map(struct heap_blocks *heap, int32_t pid, struct heap_block mapping);
/* Any range, also a part of a mapping. Gives whether anything was there. */
bool heap_unmap(struct heap_blocks *heap, int32_t pid, uint64_t start, uint64_t size, int64_t time);

bool heap_has_process(const struct heap_blocks *heap, int32_t pid);
void heap_end_process(struct heap_blocks *heap, int32_t pid, enum block_fate fate, int64_t time);
void heap_end_all(struct heap_blocks *heap, enum block_fate fate, int64_t time);
