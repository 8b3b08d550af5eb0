/* A piece of code that was mapped, as a recording or a log tells of it. */
#pragma once

#include "base/str.h"

#define KERNEL_PID (-1)

/* What a mapping's `start` is. Logs that give no length or offset leave both to the ELF file. */
enum placement {
	PLACED_AT_OFFSET, /* the address of the file's byte `offset`, as mmap has it */
	PLACED_AT_BIAS,	  /* what was added to every ELF address */
	PLACED_AT_BASE,	  /* the address of the lowest loadable segment */
	PLACED_AT_TEXT,	  /* the address of the page with the first executable segment */
	PLACED_AT_ENTRY,  /* the address of the entry point */
};

struct mapping_event {
	int32_t pid; /* KERNEL_PID for the kernel and its modules */
	enum placement placement;
	uint64_t start, size, offset; /* size 0 is unknown: the file's extent, or up to the next mapping */
	struct str path;
	struct str build_id;	/* raw bytes; empty when unknown */
	uint64_t device, inode; /* 0 when unknown */
	int64_t live_time; /* when a live process mapped it, by the clock of its samples; 0 when unknown */
};
