/*
 * The records of a FreeBSD hwpmc log (pmcstat -O), in one form for all versions, byte orders and widths.
 *
 * A log has no header, only records; the first is INITIALIZE. Each starts with a word that holds 0xEE, its
 * type and its length. The old layout (major version 3) goes on with the time of day, the new one (9 and 10)
 * with the cycle counter. No field says how wide an address is.
 */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

enum pmclog_type {
	PMCLOG_OLD_INITIALIZE = 2,
	PMCLOG_DROP_NOTIFY = 2,
	PMCLOG_INITIALIZE = 3,
	PMCLOG_PC_SAMPLE = 4,
	PMCLOG_ALLOCATE = 5,
	PMCLOG_EXEC = 9,
	PMCLOG_FORK = 11,
	PMCLOG_SYSTEM_EXIT = 12,
	PMCLOG_MAP_IN = 14,
	PMCLOG_MAP_OUT = 15,
	PMCLOG_CALLCHAIN = 16,
	PMCLOG_ALLOCATE_NAMED = 17,
	PMCLOG_THREAD_CREATE = 18,
	PMCLOG_PROCESS_CREATE = 20,
};

struct pmclog_entry {
	uint64_t offset, stamp;
};

struct pmclog {
	const char *name;
	struct str bytes;
	bool swap, is_new;
	unsigned major, address_size;
	uint16_t machine;
	uint64_t first_stamp, stamps_per_second;
	VEC(struct pmclog_entry) entries; /* in the order in which things happened */
	struct error *early_end;	  /* why the entries stop before the bytes do */
};

struct pmclog_record {
	enum pmclog_type type;
	int64_t time;	      /* nanoseconds, or NO_TIME */
	struct cursor fields; /* after the header */
};

bool pmclog_is_log(struct str head);
/* Borrows both. `log` needs pmclog_deinit() even after a failure. */
struct error *pmclog_init(struct pmclog *log, const char *name, struct str bytes);
void pmclog_deinit(struct pmclog *log);

struct pmclog_record pmclog_record(const struct pmclog *log, const struct pmclog_entry *entry);

/* A 64-bit field is two words, the low one first in either byte order. */
static inline uint64_t pmclog_u64(struct cursor *fields)
{
	uint32_t low = cursor_u32(fields);
	return (uint64_t)cursor_u32(fields) << 32 | low;
}

static inline uint64_t pmclog_address(const struct pmclog *log, struct cursor *fields)
{
	return log->address_size == sizeof(uint32_t) ? cursor_u32(fields) : pmclog_u64(fields);
}

/* The pid that starts MAP_IN and MAP_OUT, with its padding. */
static inline int32_t pmclog_mapping_pid(const struct pmclog *log, struct cursor *fields)
{
	int32_t pid = (int32_t)cursor_u32(fields);
	cursor_skip(fields, log->is_new ? sizeof(uint32_t) : 0);
	return pid;
}
