/*
 * The names of one process's generated code, from /tmp/perf-PID.map and from jitdump files.
 * Both grow while the process runs, and Java writes its map only as it exits. One thread at a time.
 */
#pragma once

#include "base/strset.h"
#include "binary/jit/jit_code.h"
#include "binary/locate/search_paths.h"
#include "binary/names/symbol.h"

struct jit_symbols;

/* If `live`, call it while the process runs: it holds on to the process's root folder and notes its rights.
 * A map that is older than the process is then not used. */
NEVER_NULL struct jit_symbols *jit_symbols_create(const struct search_paths *paths, int32_t pid, bool live);
void jit_symbols_destroy(struct jit_symbols *jit);
DEFINE_AUTO(jit_symbols_destroy, struct jit_symbols *)

/* It reads only the files that are added. */
void jit_symbols_add_map(struct jit_symbols *jit);
void jit_symbols_add_dump(struct jit_symbols *jit, struct str path);

/* Reads what the files gained since the last call. True if there was anything. */
bool jit_symbols_refresh(struct jit_symbols *jit);
/* What lay at the address at `time` (CLOCK_MONOTONIC, or NO_TIME), or NULL. A map has no times, so there the
 * last entry read wins. The frame lasts as long as `jit`, and the same code gives the same pointer. */
const struct symbol_frame *jit_symbols_lookup(struct jit_symbols *jit, uint64_t address, int64_t time);

/* What a jitdump holds of one piece of code. */
struct jit_contents {
	uint32_t id;
	uint64_t start;
	struct jit_extent code, eh_frame;
};

/* For the code that jit_symbols_lookup() names. False if there is none, or its bytes are missing. */
bool jit_symbols_contents(const struct jit_symbols *jit, uint64_t address, int64_t time,
			  struct jit_contents *contents);
/* Gives how many bytes it read. The extent's symbols must still be there. */
size_t jit_extent_read(struct jit_extent extent, char *bytes);

/* Whole messages about files that were refused or damaged. */
const struct strset *jit_symbols_warnings(const struct jit_symbols *jit);
