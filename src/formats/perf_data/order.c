#include "formats/perf_data/order.h"

#include <sys/param.h>

enum { MOST_WAITING_BYTES = 256 << 20, CACHE_LINE_BYTES = 64 };

static int compare_records(const void *left, const void *right, void *context)
{
	(void)context;
	const struct waiting_record *a = left, *b = right;
	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->sequence, b->sequence);
}

static size_t memory_of(const struct waiting_record *record)
{
	return sizeof *record + (record->owned ? record->size : 0);
}

/* The unwinder jumps about in a sample's stack, and would wait for memory at each frame. */
static void prefetch(const struct waiting_record *record)
{
	for (size_t at = 0; at < record->size; at += CACHE_LINE_BYTES)
		__builtin_prefetch(record->body + at);
}

static void deliver_first(struct record_order *order, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct waiting_record *waiting = &order->waiting.data[i];
		if (i + 1 < count)
			prefetch(waiting + 1);
		struct cursor body = cursor_over("", (struct str){waiting->body, waiting->size}, 0);
		order->deliver(
			order->context,
			&(struct perf_record){.type = waiting->type, .misc = waiting->misc, .body = body});
		order->bytes -= memory_of(waiting);
		if (waiting->owned)
			free((char *)waiting->body);
	}
	order->waiting.len -= count;
	if (count)
		memmove(order->waiting.data, order->waiting.data + count,
			order->waiting.len * sizeof *order->waiting.data);
}

void record_order_add(struct record_order *order, const struct perf_record *record, uint64_t time,
		      bool lasting)
{
	struct waiting_record waiting = {
		.time = time,
		.sequence = order->sequence++,
		.body = lasting ? record->body.at
				: memcpy(xmalloc(record->body.left), record->body.at, record->body.left),
		.type = record->type,
		.misc = record->misc,
		.size = (uint16_t)record->body.left,
		.owned = !lasting,
	};
	vec_push(&order->waiting, waiting);
	order->latest = MAX(order->latest, time);
	order->bytes += memory_of(&waiting);
	if (order->bytes > MOST_WAITING_BYTES) {
		vec_sort(&order->waiting, compare_records, NULL);
		deliver_first(order, order->waiting.len / 2);
	}
}

void record_order_release(struct record_order *order, uint64_t time)
{
	vec_sort(&order->waiting, compare_records, NULL);
	deliver_first(order, PARTITION_POINT(i, order->waiting.len, order->waiting.data[i].time <= time));
}

void record_order_end_round(struct record_order *order)
{
	record_order_release(order, order->latest_of_last_round);
	order->latest_of_last_round = order->latest;
}

void record_order_finish(struct record_order *order)
{
	vec_sort(&order->waiting, compare_records, NULL);
	deliver_first(order, order->waiting.len);
	vec_deinit(&order->waiting);
}
