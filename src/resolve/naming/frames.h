/* From what a source of names answers to the frames of a profile. */
#pragma once

#include "binary/names/symbol.h"
#include "profile/building/builder.h"

struct frame_origin {
	uint32_t module; /* the profile's */
	enum frame_kind kind;
	bool by_address; /* unnamed frames stay apart, rather than merging into their function */
	bool (*is_plumbing)(struct str name); /* NULL outside a runtime's code */
};

/* Appends the frames of an answered query, outermost first. Without a name there is one frame, named after
 * its module and offset: "libz.so.1+0x3a40". Each frame keeps the query's address. */
void frames_of_answer(struct builder *builder, struct frame_origin origin, const struct symbol_query *answer,
		      id_vec *frames);
