/* Small facts about the running system, from /proc, /sys and the clock. */
#pragma once

#include <pthread.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/strbuf.h"

/* How far monotonic_ns() is ahead of the kernel's time stamps: 0 outside a time namespace. */
int64_t time_namespace_offset(void);

/* Replaces `text` by the contents of the file whose path the format gives. False, with errno, on failure. */
PRINTF_LIKE(2) bool read_text(struct strbuf *text, const char *format, ...);
/* The number that a file holds, or `otherwise`. */
int64_t read_number(const char *path, int64_t otherwise);
/* The value of the line that starts with `key` in a file such as /proc/PID/status; empty without one. */
struct str text_field(struct str text, struct str key);

/* These replace `ids` by the ids of all processes, and of the threads of one. */
void list_processes(id_vec *ids);
void list_threads(int32_t pid, id_vec *ids);

/* Takes a list such as "0-3,8", and gives it in ascending order without repeats. */
bool cpus_parse(struct str list, id_vec *cpus);
bool cpus_contain(const id_vec *cpus, uint32_t cpu);
void cpus_online(id_vec *cpus);

/* The thread starts with all signals blocked, as those are the main thread's business. */
struct error *start_background_thread(pthread_t *thread, void *(*run)(void *context), void *context);

/* The largest power of two that is not above `wanted`, kept within two others. */
size_t power_of_two_between(size_t wanted, size_t least, size_t most);
