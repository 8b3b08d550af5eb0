#include "capture/stream/drain.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "base/clock.h"
#include "capture/stream/pacer.h"
#include "capture/stream/queue.h"

#define MOST_PATIENCE_NS (2 * NS_PER_SECOND) /* with a thread that holds up a ring */

enum { MOST_QUEUED_BYTES = 384 << 20, RETRY_US = 200 };

struct drain {
	const source_vec *sources;
	const struct recording *recording;
	int ready_fd;
	struct pacer *pacer;

	pthread_mutex_t reading; /* guards the sources' rings and the batch */
	struct record_batch batch;

	struct record_queue ready, spent;
	int64_t horizon; /* atomic: all earlier records have been queued */

	struct record *taken; /* the consumer's */
	int64_t reached;
};

static int by_time(const void *left, const void *right, void *context)
{
	(void)context;
	const struct record *a = *(struct record *const *)left, *b = *(struct record *const *)right;
	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

/* True if the consumer needs waking. */
static bool queue_until(struct drain *drain, int64_t horizon)
{
	__auto_type records = &drain->batch.records;
	vec_sort(records, by_time, NULL);
	size_t count = PARTITION_POINT(i, records->len, records->data[i]->time < horizon);
	bool wakes = false;
	for (size_t i = 0; i < count; i++)
		wakes |= record_queue_push(&drain->ready, records->data[i]);
	__atomic_store_n(&drain->horizon, horizon, __ATOMIC_RELEASE);
	records->len -= count;
	if (count)
		memmove(records->data, records->data + count, records->len * sizeof *records->data);
	return wakes;
}

static void read_source(const struct open_source *open, struct record_batch *batch)
{
	size_t first = batch->records.len;
	if (open->source->read)
		open->source->read(open->state, batch);
	for (size_t i = first; i < batch->records.len; i++)
		if (!batch->records.data[i]->source)
			batch->records.data[i]->source = open->source;
}

static void free_all(struct record *first)
{
	for (struct record *next; first; first = next) {
		next = first->next;
		free(first);
	}
}

/* Gives the time up to which all records are queued now, which is no earlier than `least`. */
static int64_t read_and_queue(struct drain *drain, int64_t least)
{
	pthread_mutex_lock(&drain->reading);
	free_all(record_queue_take(&drain->spent));
	drain->batch.horizon = recording_now(drain->recording);
	vec_foreach (open, drain->sources)
		read_source(open, &drain->batch);
	int64_t horizon = MAX(drain->batch.horizon, MAX(drain->horizon, least));
	bool wakes = queue_until(drain, horizon);
	pthread_mutex_unlock(&drain->reading);
	if (wakes) /* only now, as the consumer may preempt this thread */
		eventfd_write(drain->ready_fd, 1);
	return horizon;
}

int64_t drain_catch_up(struct drain *drain)
{
	int64_t start = recording_now(drain->recording), horizon;
	while ((horizon = read_and_queue(drain, recording_now(drain->recording) - MOST_PATIENCE_NS)) < start)
		usleep(RETRY_US);
	return horizon;
}

static bool read_sources(void *context)
{
	struct drain *drain = context;
	int64_t start = recording_now(drain->recording);
	return read_and_queue(drain, 0) >= start;
}

static void rescue_sources(void *context)
{
	const struct drain *drain = context;
	vec_foreach (open, drain->sources)
		if (open->source->rescue)
			open->source->rescue(open->state);
}

void drain_hurry(struct drain *drain)
{
	pacer_hurry(drain->pacer);
}

static struct error *start_pacer(struct drain *drain)
{
	const struct recording *recording = drain->recording;
	if (drain->ready_fd < 0)
		return error_errno("cannot make an eventfd");
	struct pacer_options options = {.read = read_sources,
					.rescue = rescue_sources,
					.context = drain,
					.joins = !recording->bpf,
					.is_leisurely = recording->bpf && recording->options->is_leisurely};
	vec_foreach (open, drain->sources)
		if (open->source->list_fds)
			open->source->list_fds(open->state, &options.urgent_fds);
	return pacer_create(options, &drain->pacer);
}

struct error *drain_create(const struct recording *recording, const source_vec *sources,
			   struct drain **result)
{
	size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * getpagesize();
	alloc_keep_freed_memory(); /* for the copies of deep stacks */
	struct drain *drain = xmalloc(sizeof *drain);
	*drain = (struct drain){.sources = sources,
				.recording = recording,
				.ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
				.reading = PTHREAD_MUTEX_INITIALIZER,
				.batch.budget = MIN(MOST_QUEUED_BYTES, memory / 8)};
	struct error *err = start_pacer(drain);
	if (err)
		drain_destroy(drain);
	else
		*result = drain;
	return err;
}

void drain_destroy(struct drain *drain)
{
	if (!drain)
		return;
	pacer_destroy(drain->pacer);
	queue_until(drain, INT64_MAX);
	free_all(drain->taken);
	free_all(record_queue_take(&drain->ready));
	free_all(record_queue_take(&drain->spent));
	vec_deinit(&drain->batch.records);
	close_at_exit(&drain->ready_fd);
	free(drain);
}

int drain_fd(const struct drain *drain)
{
	return drain->ready_fd;
}

/* The descriptor is cleared before the last look, so that no record waits behind a silent one. */
static void take_queue(struct drain *drain)
{
	if ((drain->taken = record_queue_take(&drain->ready)))
		return;
	eventfd_t wakeups;
	eventfd_read(drain->ready_fd, &wakeups);
	int64_t horizon = __atomic_load_n(&drain->horizon, __ATOMIC_ACQUIRE);
	if ((drain->taken = record_queue_take(&drain->ready)))
		eventfd_write(drain->ready_fd, 1);
	else
		drain->reached = horizon;
}

struct record *drain_next(struct drain *drain)
{
	if (!drain->taken)
		take_queue(drain);
	struct record *record = drain->taken;
	if (!record)
		return NULL;
	drain->taken = record->next;
	drain->reached = MAX(drain->reached, record->time);
	record_batch_release(&drain->batch, record);
	return record;
}

void drain_give_back(struct drain *drain, struct record *record)
{
	if (record)
		record_queue_push(&drain->spent, record);
}

int64_t drain_reached(const struct drain *drain)
{
	return drain->reached;
}

struct drain_losses drain_dropped(const struct drain *drain)
{
	return (struct drain_losses){__atomic_load_n(&drain->batch.dropped, __ATOMIC_RELAXED),
				     __atomic_load_n(&drain->batch.dropped_side_band, __ATOMIC_RELAXED)};
}
