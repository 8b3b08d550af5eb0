#include "base/head_start.h"

#include "base/parallel.h"

static void *run(void *argument)
{
	const struct head_start *start = argument;
	start->work(start->context);
	return NULL;
}

void head_start_begin(struct head_start *start, void (*work)(void *context), void *context)
{
	*start = (struct head_start){.work = work, .context = context};
	start->is_running = parallel_threads() > 1 && pthread_create(&start->thread, NULL, run, start) == 0;
}

void head_start_wait(struct head_start *start)
{
	if (start->is_running)
		pthread_join(start->thread, NULL);
	start->is_running = false;
}
