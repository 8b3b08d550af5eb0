/* The kernel's perf_event records, which come the same from a live ring and from perf.data. */
#pragma once

#include <linux/perf_event.h>

#include "base/cursor.h"
#include "resolve/resolver.h"

struct perf_record {
	uint32_t type;
	uint16_t misc;
	struct cursor body; /* after the header */
	int64_t live_time;  /* of a record of Cairn's own events; else 0 */
};

/* Takes the next record from `records`. False if its length is impossible, or runs past their end. */
bool perf_record_read(struct cursor *records, struct perf_record *record);

/* A sample's fields, or those of another record's trailer. The strings point into the record. */
struct perf_sample {
	uint64_t id, ip, time, period;
	int32_t pid, tid;	 /* -1 when not recorded */
	uint32_t cpu;		 /* NO_CPU when not recorded */
	struct cursor counts;	 /* as the attribute's read_format says */
	struct cursor callchain; /* 64-bit entries */
	struct str raw;
	struct cursor branches;	 /* entries of three 64-bit words: from, to, flags */
	uint64_t registers_abi;	 /* PERF_SAMPLE_REGS_ABI_NONE without user registers */
	struct cursor registers; /* a 64-bit word for each bit of sample_regs_user */
	struct str stack;	 /* the part of the copy that the kernel filled */
};

/* Each is false if the record is too short for what the attribute promises. */
bool perf_sample_decode(const struct perf_event_attr *attr, const struct perf_record *record,
			struct perf_sample *sample);
/* For any other kernel record: the id, time, pid, tid and cpu that sample_id_all appends. */
bool perf_trailer_decode(const struct perf_event_attr *attr, const struct perf_record *record,
			 struct perf_sample *sample);

/* A call chain without its context markers. Reuse one for many samples. */
struct perf_chain {
	u64_vec kernel, user;
	bool deferred; /* the user part comes in a later record with this cookie */
	uint64_t cookie;
};

void perf_chain_deinit(struct perf_chain *chain);
/* Entries before any marker belong to the kernel if `in_kernel`. */
void perf_chain_split(struct perf_chain *chain, struct cursor entries, bool in_kernel);

/* False unless this is a sound MMAP or MMAP2 record of executable memory. */
bool perf_mapping_decode(const struct perf_record *record, struct mapping_event *mapping);
/* Tells the resolver of an MMAP, MMAP2, COMM, FORK or EXIT record, and ignores any other. */
void perf_record_apply(const struct perf_record *record, struct resolver *resolver);
