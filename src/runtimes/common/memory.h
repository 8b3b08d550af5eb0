/*
 * The memory of a running process, which is never stopped. What is read may be changing, or damaged.
 *
 * A read is served by what was copied with the sample, else by a block that was read since the sample, else
 * by the process. Samples come in batches, so one read of a block serves many. Once the process has gone,
 * older blocks serve too. A failed read gives zeros.
 */
#pragma once

#include "base/strbuf.h"
#include "unwind/snapshot.h"

#define MEMORY_BLOCK_BYTES 1024
#define MEMORY_BLOCKS 2048

struct memory_block {
	uint64_t address; /* 0 while it is empty */
	int64_t read_at;
	char bytes[MEMORY_BLOCK_BYTES];
};

/* Zero-initialized has no process behind it, only its copies and blocks. */
struct target_memory {
	VEC(struct stack_piece) copies; /* borrowed from the present sample */
	int64_t fresh_since;		/* what was read from this time on needs no second look */
	int64_t sample_time;
	int64_t oldest_read; /* nothing that has served the present sample was read before this */
	bool is_gone;
	bool was_late;		     /* it had changed since the present sample, in a way that cost a name */
	struct memory_block *blocks; /* NULL until the first is needed */

	/* Private. */
	int32_t tid;
	bool is_open;
	int fd;
	unsigned reads_left;
};

void memory_deinit(struct target_memory *memory);

/* Starts on a sample that a thread gave at `time` of monotonic_ns(), with a new allowance of reads and
 * without copies. */
void memory_begin_sample(struct target_memory *memory, int32_t tid, int64_t time);
/* Makes the next reads go to the process again. */
void memory_refresh(struct target_memory *memory);

/* Where the block that starts at this address is kept, or else the block that it would replace. */
NEVER_NULL struct memory_block *memory_slot(struct target_memory *memory, uint64_t start);

bool memory_read(struct target_memory *memory, uint64_t address, void *buffer, size_t size);
/* Replaces the contents of `bytes`, which are left empty on failure. */
bool memory_read_bytes(struct target_memory *memory, uint64_t address, size_t size, struct strbuf *bytes);
/* Likewise for text that ends with a NUL within `limit` bytes. */
bool memory_read_text(struct target_memory *memory, uint64_t address, size_t limit, struct strbuf *text);

#define DEFINE_MEMORY_READ(bits)                                                                    \
	static inline uint##bits##_t memory_u##bits(struct target_memory *memory, uint64_t address) \
	{                                                                                           \
		uint##bits##_t value;                                                               \
		memory_read(memory, address, &value, sizeof value);                                 \
		return value;                                                                       \
	}
DEFINE_MEMORY_READ(8)
DEFINE_MEMORY_READ(16)
DEFINE_MEMORY_READ(32)
DEFINE_MEMORY_READ(64)
