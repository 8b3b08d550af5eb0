/* The kernel's tracepoints, as tracefs lists them. A name is GROUP:EVENT. */
#pragma once

#include "base/strbuf.h"
#include "base/strset.h"

/* Which kind of BPF program the kernel runs at a tracepoint. */
enum tracepoint_kind { TRACEPOINT_STATIC, TRACEPOINT_PROBE, TRACEPOINT_WITHOUT_BPF };

/* The mounted tracefs, or else a mount of it that is attached nowhere and ends with its descriptor. -1 with
 * errno. */
int tracefs_open(void);
/* Adds the names that match a name or a shell pattern. False with errno if there is none. */
bool tracefs_match(int tracefs, struct str pattern, struct strset *names);
/* Replaces `text` by one of the tracepoint's files, such as "format". False with errno. */
bool tracefs_read(int tracefs, struct str name, const char *file, struct strbuf *text);
enum tracepoint_kind tracefs_kind(int tracefs, struct str name);
