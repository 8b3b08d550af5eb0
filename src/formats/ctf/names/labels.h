/* What the parts of the CTF reader share, and the labels by which it knows functions. */
#pragma once

#include "formats/format.h"
#include "profile/building/call_builder.h"

struct ctf_reader {
	const char *path;
	const struct read_options *options;
	struct builder *builder;
	struct call_builder calls;
	struct addresses *addresses;
	struct map text_frames; /* by the name's string */
	id_vec late_frames;
};

/* The label, for the call builder, of a function that is known by this name. */
uint32_t ctf_text_label(struct ctf_reader *reader, struct str name);
/* A new label for a function whose name is known only when the whole trace has been read. */
uint32_t ctf_late_label(struct ctf_reader *reader);
void ctf_name_late_label(struct ctf_reader *reader, uint32_t label, uint32_t frame);
/* The frame of any label, for a `struct frame_namer` whose context is the reader. */
uint32_t ctf_frame_of_label(void *context, uint32_t label);
