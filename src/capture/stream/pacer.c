#include "capture/stream/pacer.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "capture/stream/crowding.h"

#define TICK_NS (20 * NS_PER_MS)
#define LEISURELY_TICK_NS (50 * NS_PER_MS)
#define JOINING_TICK_NS (8 * NS_PER_MS)
#define HURRIED_TICK_NS NS_PER_MS /* this costs too much to keep up where nothing needs it */
#define TURN_NS (5 * NS_PER_MS)	  /* between one thread that stands by and the next */
#define HURRY_NS NS_PER_SECOND
#define FIRST_ECHO_NS (NS_PER_MS / 4)

enum { STANDBY_THREADS = 48, NICENESS = -20, READER_SLICE_NS = 300000, SHORTEST_SLICE_NS = 100000 };

struct pacer {
	struct pacer_options options;
	int stop_fd;
	struct crowding crowding;
	VEC(pthread_t) threads;
	int64_t hurried_until; /* atomic */
	unsigned standbys;     /* atomic: how many have taken their place in the turn */
};

/* Anyone may ask for a short time slice, which since Linux 6.12 lets a waking thread in sooner. A higher
 * priority needs privileges. */
static void ask_for_promptness(uint64_t slice_ns)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t slice_ns, deadline, period;
	} attr = {.size = sizeof attr, .nice = getpriority(PRIO_PROCESS, 0), .slice_ns = slice_ns};
	if (sched_getscheduler(0) == SCHED_OTHER)
		syscall(SYS_sched_setattr, 0, &attr, 0);
	setpriority(PRIO_PROCESS, gettid(), NICENESS);
}

static void *stand_by(void *context)
{
	struct pacer *pacer = context;
	pthread_setname_np(pthread_self(), "cairn-standby");
	ask_for_promptness(SHORTEST_SLICE_NS);
	const int64_t round = STANDBY_THREADS * TURN_NS;
	int64_t turn = __atomic_fetch_add(&pacer->standbys, 1, __ATOMIC_RELAXED) * TURN_NS;
	struct pollfd stop = {pacer->stop_fd, POLLIN, 0};
	while (ppoll(&stop, 1, &(struct timespec){.tv_nsec = round - (monotonic_ns() + turn) % round},
		     NULL) <= 0)
		pacer->options.rescue(pacer->options.context);
	return NULL;
}

void pacer_hurry(struct pacer *pacer)
{
	__atomic_store_n(&pacer->hurried_until, monotonic_ns() + HURRY_NS, __ATOMIC_RELAXED);
}

static int64_t tick_ns(const struct pacer *pacer)
{
	bool is_hurried = monotonic_ns() < __atomic_load_n(&pacer->hurried_until, __ATOMIC_RELAXED);
	return is_hurried ? HURRIED_TICK_NS : pacer->options.joins ? JOINING_TICK_NS : TICK_NS;
}

/* An exec wakes it, but the mappings that follow do not. So it looks again soon, and then ever less often. */
static void *keep_reading(void *context)
{
	struct pacer *pacer = context;
	pthread_setname_np(pthread_self(), "cairn-drain");
	ask_for_promptness(READER_SLICE_NS);
	AUTO_VEC VEC(struct pollfd) fds = {0};
	vec_push(&fds, (struct pollfd){pacer->stop_fd, POLLIN, 0});
	vec_foreach (fd, &pacer->options.urgent_fds)
		vec_push(&fds, (struct pollfd){*fd, POLLIN, 0});
	for (int64_t echo_ns = TICK_NS; !fds.data[0].revents;) {
		struct timespec timeout = {.tv_nsec = MIN(echo_ns, tick_ns(pacer))};
		bool was_woken = ppoll(fds.data, fds.len, &timeout, NULL) > 0;
		echo_ns = was_woken ? FIRST_ECHO_NS : MIN(2 * echo_ns, TICK_NS);
		vec_foreach (fd, &fds)
			if (fd->revents & POLLHUP)
				fd->fd = -1;
		crowding_check(&pacer->crowding);
		/* A ring that is held up stays readable, and its writer may be waiting for this CPU. */
		if (!pacer->options.read(pacer->options.context))
			usleep(FIRST_ECHO_NS / 1000);
	}
	return NULL;
}

static void *keep_reading_leisurely(void *context)
{
	struct pacer *pacer = context;
	pthread_setname_np(pthread_self(), "cairn-drain");
	ask_for_promptness(READER_SLICE_NS);
	struct pollfd stop = {pacer->stop_fd, POLLIN, 0};
	while (ppoll(&stop, 1, &(struct timespec){.tv_nsec = LEISURELY_TICK_NS}, NULL) <= 0)
		pacer->options.read(pacer->options.context);
	return NULL;
}

static struct error *start_thread(struct pacer *pacer, void *(*run)(void *context))
{
	pthread_t thread;
	TRY(start_background_thread(&thread, run, pacer));
	vec_push(&pacer->threads, thread);
	return NULL;
}

static struct error *start_threads(struct pacer *pacer)
{
	if (pacer->stop_fd < 0)
		return error_errno("cannot make an eventfd");
	TRY(start_thread(pacer, pacer->options.is_leisurely ? keep_reading_leisurely : keep_reading));
	size_t standbys = pacer->options.joins ? STANDBY_THREADS : 0;
	while (standbys--)
		error_destroy(start_thread(pacer, stand_by));
	return NULL;
}

struct error *pacer_create(struct pacer_options options, struct pacer **result)
{
	struct pacer *pacer = xmalloc(sizeof *pacer);
	*pacer = (struct pacer){.options = options, .stop_fd = eventfd(0, EFD_CLOEXEC)};
	crowding_init(&pacer->crowding);
	if (options.joins)
		pacer_hurry(pacer); /* a short program gives no second chance */
	struct error *err = start_threads(pacer);
	if (err)
		pacer_destroy(pacer);
	else
		*result = pacer;
	return err;
}

void pacer_destroy(struct pacer *pacer)
{
	if (!pacer)
		return;
	eventfd_write(pacer->stop_fd, 1);
	vec_foreach (thread, &pacer->threads)
		pthread_join(*thread, NULL);
	crowding_deinit(&pacer->crowding);
	vec_deinit(&pacer->threads);
	vec_deinit(&pacer->options.urgent_fds);
	close_at_exit(&pacer->stop_fd);
	free(pacer);
}
