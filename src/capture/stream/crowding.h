/*
 * Raises the priority of the thread that unwinds and names, but only while the machine is crowded. The reader
 * has to wait whenever that thread is preempted with a lock on the heap or the address space, and among
 * thousands of runnable threads that lasts for seconds. At other times, naming should not push the target
 * aside.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct crowding {
	pid_t thread;
	int niceness;	/* as it was */
	int loadavg;	/* -1 without the privilege */
	uint64_t crowd; /* the runnable threads that make one */
	bool is_raised;
	int64_t next_check;
};

/* For the calling thread. */
void crowding_init(struct crowding *crowding);
void crowding_deinit(struct crowding *crowding);
/* For another thread to call often. It takes no lock. */
void crowding_check(struct crowding *crowding);
