/* What travels from the kernel's rings to the resolver, the same for both engines. */
#pragma once

#include "resolve/perf/perf_records.h"

enum record_kind {
	RECORD_SAMPLE,
	RECORD_STACK,  /* the user stack for the thread's next sample of a tracepoint */
	RECORD_NOTICE, /* any other perf record: a mapping, a fork, a context switch */
};

/* One allocation, released with free(). */
struct record {
	struct record *next;
	size_t size;
	uint64_t order; /* of arrival, which decides between equal times */
	enum record_kind kind;
	int64_t time;
	int32_t pid, tid;
	uint32_t cpu;
	uint64_t event_id;
	struct perf_record notice;

	uint64_t period;
	uint32_t passed_over;	/* samples whose periods are part of this one's */
	uint32_t guessed_bytes; /* how much was copied, if the stack's top is unknown */
	struct address_chain kernel;
	enum stack_end end; /* END_UNKNOWN if there is a snapshot to unwind */
	struct snapshot snapshot;

	char *unused;		     /* where the next bytes go */
	struct stack_piece pieces[]; /* then the kernel's chain, then the stack */
};

/* Allocates a sample with room for this much, which the next two functions fill, in this order. */
NEVER_NULL struct record *record_create(size_t kernel_frames, size_t pieces, size_t bytes);
void record_set_kernel_chain(struct record *record, const void *addresses, size_t count);
void record_add_stack(struct record *record, uint64_t address, struct str bytes);
/* Makes it a notice with a copy of this body, for which it must have room. */
void record_set_notice(struct record *record, const struct perf_record *notice);

/* Sets the user half of `sample` to the record's, which it borrows. */
void record_lend_user_stack(const struct record *record, struct raw_sample *sample);

/* Records as they are read from the rings, within a budget of memory. */
struct record_batch {
	VEC(struct record *) records;
	size_t budget;	  /* the bytes that records may take between their reading and their use */
	size_t in_use;	  /* atomic */
	uint64_t dropped; /* atomic */
	uint64_t arrivals;
};

/* record_create() within the budget. Past it, counts the sample as dropped and gives NULL. */
struct record *record_batch_reserve(struct record_batch *batch, size_t kernel_frames, size_t pieces,
				    size_t bytes);
/* Likewise for a notice. These have a margin of their own, as later samples depend on them. */
struct record *record_batch_reserve_notice(struct record_batch *batch, size_t bytes);
void record_batch_add(struct record_batch *batch, struct record *record);
/* Returns a record's share of the budget. Any thread may call it. */
void record_batch_release(struct record_batch *batch, const struct record *record);
