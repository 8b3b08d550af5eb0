/* The names that `record -e` takes on this machine. */
#pragma once

#include "base/error.h"
#include "base/strset.h"

enum event_family {
	FAMILY_SOFTWARE,
	FAMILY_HARDWARE,
	FAMILY_CPU_MODEL,
	FAMILY_TRACEPOINT,
	EVENT_FAMILY_COUNT
};

struct listed_event {
	const char *name, *remark;
};

/* Zero-initialized is empty. */
struct event_list {
	VEC(struct listed_event) events;
	struct arena texts;
};

void event_list_deinit(struct event_list *list);
/* Adds the events of a family. If there are none, or this user may not see them, the error says why. */
struct error *event_list_add(struct event_list *list, enum event_family family);
