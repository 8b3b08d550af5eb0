/*
 * Puts records in order of time. perf writes each CPU's ring in turn, and marks the end of each such round:
 * whatever is no later than the round before the last can no longer be overtaken. Where the marks are
 * missing, the older half is let go whenever too much is waiting.
 */
#pragma once

#include "base/vec.h"
#include "resolve/perf/perf_records.h"

struct waiting_record {
	uint64_t time, sequence;
	const char *body;
	uint32_t type;
	uint16_t misc, size;
	bool owned;
};

/* Set `deliver` and `context`; the rest starts as zero. */
struct record_order {
	void (*deliver)(void *context, const struct perf_record *record);
	void *context;
	VEC(struct waiting_record) waiting;
	size_t bytes;
	uint64_t sequence, latest, latest_of_last_round;
};

/* The record is copied unless its bytes are `lasting`. */
void record_order_add(struct record_order *order, const struct perf_record *record, uint64_t time,
		      bool lasting);
/* Delivers the records up to this time. */
void record_order_release(struct record_order *order, uint64_t time);
void record_order_end_round(struct record_order *order);
/* Delivers all that is waiting, and releases the order's memory. */
void record_order_finish(struct record_order *order);
