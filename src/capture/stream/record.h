/* What travels from an event source to the resolver. */
#pragma once

#include "capture/stream/payload.h"
#include "resolve/perf/perf_records.h"

enum record_kind {
	RECORD_SAMPLE,
	RECORD_STACK,	  /* the user stack for the thread's next sample of a tracepoint */
	RECORD_SIDE_BAND, /* any other perf record: a mapping, a fork, a context switch */
	RECORD_EXEC,	  /* a new program, with its PAYLOAD_ARGUMENTS */
	RECORD_OWN,	  /* from here up, each source numbers its own kinds */
};

/* One allocation, released with free(). */
struct record {
	struct record *next;
	const struct event_source *source; /* the one that handles it */
	size_t size;
	uint64_t order; /* of arrival, which decides between equal times */
	uint32_t kind;	/* enum record_kind, or a source's own */
	int64_t time;
	int32_t pid, tid;
	uint32_t cpu;
	uint64_t event_id;
	uint64_t cgroup_id; /* in the hierarchy of version 2; 0 if unknown */
	struct perf_record side_band;
	struct str payloads[PAYLOAD_TYPE_COUNT];

	uint64_t period;
	uint32_t passed_over;	/* samples that were thinned out, and whose periods this one stands for too */
	uint32_t guessed_bytes; /* how much was copied, if the stack's top is unknown */
	struct address_chain kernel;
	enum stack_end end; /* END_UNKNOWN if there is a snapshot to unwind */
	struct snapshot snapshot;

	size_t most_pieces;
	char *unused;		     /* where the next bytes go */
	struct stack_piece pieces[]; /* then the kernel's chain, then the stack and the payloads */
};

/* Allocates a sample with room for this much; `bytes` is for the stack and all payloads. */
NEVER_NULL struct record *record_create(size_t kernel_frames, size_t pieces, size_t bytes);
/* These fill it, the kernel's chain first. Each is false, and keeps nothing, if there is no room. */
bool record_set_kernel_chain(struct record *record, const void *addresses, size_t count);
bool record_add_stack(struct record *record, uint64_t address, struct str bytes);
/* The parts of one payload must come one after the other. */
bool record_add_payload(struct record *record, enum payload_type type, struct str bytes);
/* Makes it a side-band record with a copy of this body. */
void record_set_side_band(struct record *record, const struct perf_record *side_band);

/* Empty if the record has none. */
static inline struct cursor record_payload(const struct record *record, enum payload_type type)
{
	return cursor_over("a record's payload", record->payloads[type], 0);
}

/* Sets the user half of `sample` to the record's, which it borrows. */
void record_lend_user_stack(const struct record *record, struct raw_sample *sample);

/* Records as they are read from the rings, within a budget of memory. */
struct record_batch {
	VEC(struct record *) records;
	size_t budget; /* the bytes that records may take between their reading and their use */
	size_t in_use; /* atomic */
	uint64_t dropped, dropped_side_band; /* atomic */
	uint64_t arrivals;
	int64_t horizon; /* when this reading began; a source that still owes earlier records lowers it */
};

bool record_batch_is_full(const struct record_batch *batch);
/* record_create() within the budget. Past it, counts the sample as dropped and gives NULL. One without pieces
 * has a margin, so that counts stay exact when stacks have filled the budget. */
struct record *record_batch_reserve(struct record_batch *batch, size_t kernel_frames, size_t pieces,
				    size_t bytes);
/* Likewise for side-band records. These have a wider margin, as later samples depend on them. */
struct record *record_batch_reserve_side_band(struct record_batch *batch, size_t bytes);
/* Takes the record over. One that names no source belongs to the source that is reading. */
void record_batch_add(struct record_batch *batch, struct record *record);
/* Returns a record's share of the budget. Any thread may call it. */
void record_batch_release(struct record_batch *batch, const struct record *record);
