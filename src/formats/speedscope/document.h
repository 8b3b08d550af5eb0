/*
 * A speedscope file as it is written. Keys come in any order, so nothing in a profile has a meaning before
 * the end: frames are still numbers, and amounts still text, whose precision depends on the unit.
 */
#pragma once

#include "base/json_reader.h"
#include "profile/building/builder.h"

struct speedscope_event {
	uint32_t frame;
	bool opens;
};

struct speedscope_profile {
	uint32_t name, unit; /* strings */
	id_vec samples;	     /* in the document's `stacks` */
	VEC(struct speedscope_event) events;
	struct strbuf weights, times; /* one for each sample or event, with a space after it */
	struct strbuf end;
	bool is_evented;
};

struct speedscope_document {
	id_vec frames;	      /* the builder's frame for each number */
	struct stacks stacks; /* made of numbers */
	VEC(struct speedscope_profile) profiles;
	bool cut_short;
};

void speedscope_document_deinit(struct speedscope_document *document);
/* `document` starts zero-initialized. */
struct error *speedscope_document_parse(struct speedscope_document *document, struct input *input,
					struct builder *builder);
