/*
 * The functions and frames that runtimes have found, interned for all processes. They outlive any profile.
 * Id 0 is none.
 */
#pragma once

#include "base/strset.h"
#include "profile/profile.h"

struct script_function {
	uint32_t name, signature; /* strings; the second tells overloads apart, and may be empty */
	uint32_t module, file;	  /* strings */
	uint32_t line;		  /* of its definition */
	uint16_t kind;		  /* enum frame_kind: FRAME_SCRIPT, or FRAME_JIT for a stub of the runtime */
	bool is_plumbing;	  /* the language's own tracebacks leave it out */
	bool is_local;		  /* others of its module may have the same name */
};

/* A frame stands for itself and for those that it is inlined into. */
struct script_frame {
	uint32_t function, line;
	uint32_t inlined_into; /* a frame, or 0 */
};

struct script_frames {
	struct strset strings;
	VEC(struct script_function) functions;
	VEC(struct script_frame) frames;
	struct table function_table, frame_table;
};

void script_frames_init(struct script_frames *frames);
void script_frames_deinit(struct script_frames *frames);

static inline uint32_t script_string(struct script_frames *frames, struct str text)
{
	return strset_add(&frames->strings, text);
}

uint32_t script_function(struct script_frames *frames, struct script_function function);
uint32_t script_frame(struct script_frames *frames, uint32_t function, uint32_t line, uint32_t inlined_into);
/* A frame of which only a name is known, in a module such as "[java]". */
uint32_t script_named_frame(struct script_frames *frames, struct str name, struct str module,
			    enum frame_kind kind);
/* Stands for frames of the script that were there, but could not be read. */
uint32_t script_unknown_frame(struct script_frames *frames, struct str module);
