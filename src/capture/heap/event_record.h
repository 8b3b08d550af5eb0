/* A heap event as a record without a stack. */
#pragma once

#include "capture/heap/protocol.h"
#include "capture/stream/record.h"

static inline struct str heap_event_bytes(const struct heap_event *event)
{
	return (struct str){(const char *)event, sizeof *event};
}

/* Whatever the budget says: a record that is dropped here could not be told of. */
static inline struct record *heap_record_create(struct record_batch *batch, const struct heap_event *event,
						int64_t time, size_t pieces, size_t bytes)
{
	struct record *record = record_create(0, pieces, sizeof *event + bytes);
	__atomic_add_fetch(&batch->in_use, record->size, __ATOMIC_RELAXED);
	record->kind = RECORD_OWN;
	record->time = time;
	record->cpu = NO_CPU;
	record_add_payload(record, PAYLOAD_OWN, heap_event_bytes(event));
	return record;
}

/* Says that a free was lost at `time`, unless that is `*last_told` already. */
static inline void heap_tell_lost_frees(struct record_batch *batch, int64_t time, int64_t *last_told)
{
	if (time != *last_told)
		record_batch_add(
			batch,
			heap_record_create(batch, &(struct heap_event){.kind = HEAP_FREES_LOST}, time, 0, 0));
	*last_told = time;
}
