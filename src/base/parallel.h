/* Running work on threads. Results must not depend on how many threads there are. */
#pragma once

#include <pthread.h>

#include "base/error.h"

/* The CPUs that this process may use, or CAIRN_THREADS if that is set. */
unsigned parallel_threads(void);

/* Calls job(context, i) for each i below `count`, starting them in order, and returns when all are done.
 * The caller's thread takes part. */
void parallel_for(size_t count, void (*job)(void *context, size_t index), void *context);

/* The thread starts with all signals blocked, as those are the main thread's business. */
struct error *start_background_thread(pthread_t *thread, void *(*run)(void *context), void *context);
