/* Work whose result is needed later, done meanwhile on another CPU if there is one. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Zero-initialized is idle. It must not move while it runs. */
struct head_start {
	void (*work)(void *context);
	void *context;
	bool is_running;
	pthread_t thread;
};

/* It may do nothing, so the code that needs the result must be able to do the work itself. */
void head_start_begin(struct head_start *start, void (*work)(void *context), void *context);
/* Until this returns, the work has its data to itself. */
void head_start_wait(struct head_start *start);
