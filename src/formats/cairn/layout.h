/* What the reader and the writer of .cairn files agree on. docs/file-format.md is the specification. */
#pragma once

#include <xxhash.h>

#include "base/str.h"

#define CAIRN_MAGIC \
	STR("\x89"  \
	    "CAIRN\r\n")

enum {
	CAIRN_FORMAT_VERSION = 1,
	CHUNK_HEADER_BYTES = 24, /* table, rows, raw size, stored size, checksum */
	CHUNK_CHECKED_BYTES = 16,
	MOST_CHUNK_ROWS = 1 << 18,
	MOST_CHUNK_BYTES = 64 << 20,
	MOST_CHUNK_COLUMNS = 12, /* that this version knows of one table */
};

/* The numbers are in released files: add only at the end. */
enum cairn_table {
	TABLE_END,
	TABLE_STRINGS,
	TABLE_MODULES,
	TABLE_FUNCTIONS,
	TABLE_FRAMES,
	TABLE_STACKS,
	TABLE_THREADS,
	TABLE_METRICS,
	TABLE_SAMPLES,
	TABLE_CALLS,
	TABLE_EDGES,
	TABLE_WARNINGS,
	TABLE_FACTS,
	TABLE_STACK_MOVES,
	TABLE_PROCESSES,
	TABLE_LABELS,
	TABLE_LABEL_SETS,
	TABLE_PROPERTIES,
	TABLE_PROBED_CALLS,
	TABLE_FREED_BLOCKS,
	TABLE_COUNT
};

/* A fact is a value that can change while recording. A later row replaces an earlier one. */
enum cairn_fact {
	FACT_ENGINE,
	FACT_COMMAND,
	FACT_COUNTER,
	FACT_MODULE_STATE,
	FACT_PREFERRED_METRIC,
	FACT_WALL_ZERO,
	FACT_HOST_NAME,
	FACT_HOST_KERNEL,
	FACT_HOST_CPU,
	FACT_CPU_TIME,
	FACT_USER_ONLY,
	FACT_RECORDED_FROM,
	FACT_RECORDED_FOR,
};

enum frame_flag { FRAME_FLAG_PLUMBING = 1 };

static inline uint64_t chunk_checksum(const char *header, struct str stored)
{
	return XXH3_64bits_withSeed(stored.ptr, stored.len, XXH3_64bits(header, CHUNK_CHECKED_BYTES));
}

/* Folds the sign into the lowest bit, so that small negative numbers stay short. */
static inline uint64_t zigzag(uint64_t value)
{
	return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t unzigzag(uint64_t value)
{
	return value >> 1 ^ (0 - (value & 1));
}
