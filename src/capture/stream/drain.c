#include "capture/stream/drain.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/parallel.h"

enum {
	MOST_QUEUED_BYTES = 384 << 20,
	TICK_MS = 20,
	JOINING_TICK_MS = 8, /* a stack is completed from the live process, so the sooner the better */
	HURRIED_TICK_MS = 1, /* this costs too much to keep up where nothing needs it */
	HURRY_MS = 1000,
	FIRST_ECHO_NS = 250000,
	DRAIN_NICENESS = -15,
	DRAIN_SLICE_NS = 300000,
};

struct record_list {
	struct record *first, *last;
	int64_t horizon; /* all earlier records are in the list, or have been */
};

struct drain {
	const source_vec *sources;
	bool joins; /* the perf engine completes stacks from the live process */
	int64_t clock_offset;
	int ready_fd, stop_fd;
	pthread_t thread;
	bool has_thread;
	int64_t hurried_until_ms; /* atomic */

	pthread_mutex_t reading; /* guards the sources' rings and the batch */
	struct record_batch batch;

	pthread_mutex_t queueing;
	struct record_list queue;

	struct record_list taken; /* the consumer's */
	int64_t reached;
};

static int by_time(const void *left, const void *right, void *context)
{
	(void)context;
	const struct record *a = *(struct record *const *)left, *b = *(struct record *const *)right;
	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

static void queue_until(struct drain *drain, int64_t horizon)
{
	__auto_type records = &drain->batch.records;
	vec_sort(records, by_time, NULL);
	size_t count = PARTITION_POINT(i, records->len, records->data[i]->time < horizon);
	struct record_list *queue = &drain->queue;
	pthread_mutex_lock(&drain->queueing);
	bool wakes = count && !queue->first;
	for (size_t i = 0; i < count; i++)
		queue->last = *(queue->first ? &queue->last->next : &queue->first) = records->data[i];
	queue->horizon = horizon;
	pthread_mutex_unlock(&drain->queueing);
	if (wakes)
		eventfd_write(drain->ready_fd, 1);
	records->len -= count;
	if (count)
		memmove(records->data, records->data + count, records->len * sizeof *records->data);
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

int64_t drain_catch_up(struct drain *drain)
{
	pthread_mutex_lock(&drain->reading);
	int64_t horizon = monotonic_ns() - drain->clock_offset;
	vec_foreach (open, drain->sources)
		read_source(open, &drain->batch);
	queue_until(drain, horizon);
	pthread_mutex_unlock(&drain->reading);
	return horizon;
}

/* Anyone may ask for a short time slice, which since Linux 6.12 lets a waking thread in sooner. A higher
 * priority needs privileges. */
static void ask_for_promptness(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t slice_ns, deadline, period;
	} attr = {.size = sizeof attr, .nice = getpriority(PRIO_PROCESS, 0), .slice_ns = DRAIN_SLICE_NS};
	if (sched_getscheduler(0) == SCHED_OTHER)
		syscall(SYS_sched_setattr, 0, &attr, 0);
	setpriority(PRIO_PROCESS, gettid(), DRAIN_NICENESS);
}

void drain_hurry(struct drain *drain)
{
	__atomic_store_n(&drain->hurried_until_ms, monotonic_ms() + HURRY_MS, __ATOMIC_RELAXED);
}

static int tick_ms(const struct drain *drain)
{
	bool is_hurried = monotonic_ms() < __atomic_load_n(&drain->hurried_until_ms, __ATOMIC_RELAXED);
	return is_hurried ? HURRIED_TICK_MS : drain->joins ? JOINING_TICK_MS : TICK_MS;
}

static void *keep_draining(void *context)
{
	struct drain *drain = context;
	pthread_setname_np(pthread_self(), "cairn-drain");
	ask_for_promptness();
	AUTO_VEC VEC(struct pollfd) fds = {0};
	vec_push(&fds, (struct pollfd){drain->stop_fd, POLLIN, 0});
	AUTO_VEC fd_vec urgent = {0};
	vec_foreach (open, drain->sources)
		if (open->source->list_fds)
			open->source->list_fds(open->state, &urgent);
	vec_foreach (fd, &urgent)
		vec_push(&fds, (struct pollfd){*fd, POLLIN, 0});
	/* An exec wakes it, but the mappings that follow do not. So it looks again soon, and ever less often.
	 */
	for (int64_t echo_ns = NS_PER_SECOND; !fds.data[0].revents;) {
		struct timespec timeout = {.tv_nsec = MIN(echo_ns, tick_ms(drain) * NS_PER_MS)};
		bool was_woken = ppoll(fds.data, fds.len, &timeout, NULL) > 0;
		echo_ns = was_woken ? FIRST_ECHO_NS : MIN(2 * echo_ns, NS_PER_SECOND);
		vec_foreach (fd, &fds)
			if (fd->revents & POLLHUP)
				fd->fd = -1;
		drain_catch_up(drain);
	}
	return NULL;
}

struct error *drain_create(const struct recording *recording, const source_vec *sources,
			   struct drain **result)
{
	size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * getpagesize();
	struct drain *drain = xmalloc(sizeof *drain);
	*drain = (struct drain){.sources = sources,
				.joins = !recording->bpf,
				.clock_offset = recording->clock_offset,
				.ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
				.stop_fd = eventfd(0, EFD_CLOEXEC),
				.reading = PTHREAD_MUTEX_INITIALIZER,
				.batch.budget = MIN(MOST_QUEUED_BYTES, memory / 8),
				.queueing = PTHREAD_MUTEX_INITIALIZER};
	if (drain->joins)
		drain_hurry(drain); /* a short program gives no second chance */
	struct error *err = drain->ready_fd < 0 || drain->stop_fd < 0
				    ? error_errno("cannot make an eventfd")
				    : start_background_thread(&drain->thread, keep_draining, drain);
	drain->has_thread = !err;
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
	if (drain->has_thread) {
		eventfd_write(drain->stop_fd, 1);
		pthread_join(drain->thread, NULL);
	}
	queue_until(drain, INT64_MAX);
	for (struct record *record; (record = drain_next(drain));)
		free(record);
	vec_deinit(&drain->batch.records);
	close_at_exit(&drain->ready_fd);
	close_at_exit(&drain->stop_fd);
	free(drain);
}

int drain_fd(const struct drain *drain)
{
	return drain->ready_fd;
}

static void take_queue(struct drain *drain)
{
	pthread_mutex_lock(&drain->queueing);
	drain->taken = drain->queue;
	drain->queue.first = NULL;
	eventfd_t wakeups;
	if (!drain->taken.first) {
		eventfd_read(drain->ready_fd, &wakeups);
		drain->reached = drain->taken.horizon;
	}
	pthread_mutex_unlock(&drain->queueing);
}

struct record *drain_next(struct drain *drain)
{
	if (!drain->taken.first)
		take_queue(drain);
	struct record *record = drain->taken.first;
	if (!record)
		return NULL;
	drain->taken.first = record->next;
	drain->reached = MAX(drain->reached, record->time);
	record_batch_release(&drain->batch, record);
	return record;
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
