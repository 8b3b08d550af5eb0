/*
 * The library makes its own system calls. Those of libc would set errno, could cancel the thread, and may be
 * wrapped by another library that allocates.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

#if defined(__x86_64__)
#include "capture/heap/preload/cpu_x86_64.h"
#elif defined(__aarch64__)
#include "capture/heap/preload/cpu_aarch64.h"
#endif

#define LARGEST_PAGE (64 << 10)
#define EXPORTED __attribute__((visibility("default")))
/* The other models of thread-local storage allocate. */
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* A failure gives minus the error's number. */
#define SYSTEM(name, ...) SYSTEM_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_PADDED(number, a, b, c, d, e, f, ...) \
	system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline bool system_failed(long result)
{
	return result < 0 && result > -4096;
}

/* Spares the calls that follow their trips to the kernel. */
void system_init(void *vdso_clock);
uint64_t now_ns(void);

struct thread_ids {
	int32_t pid, tid;
};

struct thread_ids own_ids(void);

static inline uint64_t block_signals(void)
{
	uint64_t all = UINT64_MAX, before = 0;
	SYSTEM(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
	return before;
}

static inline void restore_signals(const uint64_t *mask)
{
	SYSTEM(rt_sigprocmask, SIG_SETMASK, mask, NULL, sizeof *mask);
}

/* To the end of the scope. A handler that allocates then never finds a lock held by its own thread. */
#define WITHOUT_SIGNALS \
	__attribute__((cleanup(restore_signals), unused)) const uint64_t signal_mask = block_signals()
