/* Frames as perf, DTrace and bpftrace print them, turned into frames of the profile. */
#pragma once

#include "profile/building/builder.h"

struct printed_frame {
	struct str symbol; /* without an offset; empty or "[unknown]" if the tool had none */
	struct str module, file;
	uint64_t address;
	uint32_t line;
	enum frame_kind kind;
	bool inlined;
	bool qualified; /* the name keeps its module, as in DTrace's "libc.so.1`read" */
};

/* Splits "ADDRESS symbol+offset (module)", of which only the address is required. "(inlined)" in the place
 * of the module sets `inlined`. */
bool printed_frame_parse(struct str text, struct printed_frame *frame);
/* Removes a final "+0x1c" or "+28". */
struct str symbol_without_offset(struct str symbol);

/* Appends the frames that it stands for, outermost first: more than one for a JIT's "outer->inlined". Names
 * are demangled. A frame without one is named after its module, and `by_address` keeps those apart. */
void printed_frame_build(const struct printed_frame *printed, bool by_address, struct builder *builder,
			 id_vec *frames);
