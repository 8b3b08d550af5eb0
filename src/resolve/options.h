/* How a resolver is to find and name code. */
#pragma once

#include "base/input.h"
#include "binary/names/symbol_source.h"

struct resolver_options {
	const struct search_paths *paths;
	uint16_t machine; /* EM_X86_64 and so on: the CPU that ran the code */
	bool live;	  /* the processes run on this machine now, so /proc and this kernel describe them */
	bool addresses;	  /* tell unnamed frames apart by address, not by function */
	int64_t clock_offset;	  /* how far monotonic_ns() is ahead of a live process's samples */
	struct progress progress; /* of downloads */
	const struct symbol_source *const *symbol_sources; /* ends with NULL; leave it NULL for Cairn's own */
};
