/* The names of the events that the kernel defines for every CPU. */
#pragma once

#include <stdint.h>

struct generic_event {
	const char *name; /* NULL ends the table */
	uint32_t type;
	uint64_t config;
};

/* Where an event has several names, the usual one comes first. */
extern const struct generic_event generic_events[];
