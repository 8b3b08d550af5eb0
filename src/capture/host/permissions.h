/* What this process may do, and what to tell a user whom the kernel refuses. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

/* The highest kernel.perf_event_paranoid at which an ordinary user may sample each. */
enum paranoia {
	PARANOIA_FOR_CPUS = 0,
	PARANOIA_FOR_KERNEL = 1,
	PARANOIA_FOR_USER = 2,
	PARANOIA_IRRELEVANT, /* no setting allows it */
};

/* CAP_SYS_ADMIN counts for CAP_BPF and CAP_PERFMON, as it does in the kernel. */
bool has_capability(int capability);
int perf_event_paranoid(void);
bool is_refusal(int errnum);

/* "no permission to DOING", and the remedy. */
NEVER_NULL PRINTF_LIKE(2) struct error *permission_error(enum paranoia needed, const char *doing, ...);
NEVER_NULL struct error *cpus_permission_error(void);
