/*
 * Turns what scanners found into stacks and samples. It takes one piece at a time, in the order of the text,
 * so every id of the profile is the same however the text was divided.
 */
#pragma once

#include "formats/perf_script/scan.h"

struct built_frames {
	uint32_t first, count; /* within the assembler's `frames` */
	uint32_t module;
};

/* What one of a scanner's lines became when it was last used. */
struct built_line {
	uint64_t address;
	struct built_frames frames; /* none until it is built */
	uint32_t source;	    /* the source line that came with it, or NO_ID */
	uint32_t host;		    /* if it says "(inlined)": the module of the frame it lay in, or NO_ID */
	bool says_inlined;
};

/* Each scanner needs its own. */
typedef VEC(struct built_line) built_line_vec;

/* The state after one line of a call chain. */
struct chain_step {
	uint64_t address;
	uint32_t stack, module;
	uint32_t source; /* a line that waits for its frame, or NO_ID */
	bool truncated;
};

/* Set the first two; the rest starts as zero. */
struct assembler {
	struct builder *builder;
	bool by_address;
	id_vec frames;
	struct strset keys; /* all that decides which frames a line gives */
	VEC(struct built_frames) frames_of_key;
	struct strbuf key;
	VEC(struct chain_step) steps;
};

void assembler_deinit(struct assembler *assembler);
void assembler_add(struct assembler *assembler, const struct scanner *scanner, const struct scan *scan,
		   built_line_vec *built);
/* Says of the last sample that its outer frames are missing. */
void assembler_truncate_last(struct assembler *assembler);
