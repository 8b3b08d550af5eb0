#include "base/parallel.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/str.h"

enum { MOST_THREADS = 32 };

struct batch {
	void (*job)(void *context, size_t index);
	void *context;
	size_t count;
	atomic_size_t next;
};

unsigned parallel_threads(void)
{
	uint64_t threads = 0;
	cpu_set_t cpus;
	if (!str_to_u64(str_from(getenv("CAIRN_THREADS")), &threads))
		threads = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (uint64_t)CPU_COUNT(&cpus)
									: MOST_THREADS;
	return (unsigned)MAX(1, MIN(threads, MOST_THREADS));
}

static void *work(void *argument)
{
	struct batch *batch = argument;
	for (size_t index; (index = atomic_fetch_add(&batch->next, 1)) < batch->count;)
		batch->job(batch->context, index);
	return NULL;
}

void parallel_for(size_t count, void (*job)(void *context, size_t index), void *context)
{
	struct batch batch = {.job = job, .context = context, .count = count};
	pthread_t helpers[MOST_THREADS];
	size_t started = 0, wanted = count > 1 ? MIN(count, parallel_threads()) : count;
	while (started + 1 < wanted && pthread_create(&helpers[started], NULL, work, &batch) == 0)
		started++;
	work(&batch);
	while (started)
		pthread_join(helpers[--started], NULL);
}

struct error *start_background_thread(pthread_t *thread, void *(*run)(void *context), void *context)
{
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int failure = pthread_create(thread, NULL, run, context);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = failure;
	return failure ? error_errno("cannot start a thread") : NULL;
}
