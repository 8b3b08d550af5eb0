/* Reading the small files and the numbered folders of /proc and /sys. */
#pragma once

#include "base/strbuf.h"

/* Replaces `text` by the contents of the file whose path the format gives. False, with errno, on failure. */
PRINTF_LIKE(2) bool read_text(struct strbuf *text, const char *format, ...);
/* The number that a file holds, or `otherwise`. */
int64_t read_number(const char *path, int64_t otherwise);
/* The value of the line that starts with `key` in a file such as /proc/PID/status; empty without one. */
struct str text_field(struct str text, struct str key);
/* How far monotonic_ns() is ahead of the kernel's time stamps: 0 outside a time namespace. */
int64_t time_namespace_offset(void);

/* These replace `ids` by the ids of all processes, and of the threads of one. */
void list_processes(id_vec *ids);
void list_threads(int32_t pid, id_vec *ids);
