/* What the program on the scheduler's wakeups shares with user space. */
#pragma once

#include <linux/types.h>

/* The payload of a sample of the thread that was running: the waker, unless an interrupt came between. */
struct wakeup {
	__u32 woken_tid;
	__u32 in_kernel_thread;
	char name[16];
};
