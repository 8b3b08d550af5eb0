/* The dictionary of an OTLP message, and the way from its stacks to the profile's. */
#pragma once

#include "formats/format.h"
#include "formats/otlp/wire.h"

struct otlp_tables {
	const Otlp__Dictionary *dictionary;
	struct builder *builder;
	const struct read_options *options;
	size_t stack_budget;

	id_vec frames;		   /* of each location in turn, outermost first */
	id_vec first_frame;	   /* for each location, and one more */
	id_vec stacks;		   /* the profile's, or NO_ID until one is used */
	struct resolver *resolver; /* once a location has no name */
	struct error *error;	   /* the first reference to something that is not there */
};

/* The first four fields are the caller's to fill. Locations without names are looked up in the binaries. */
void otlp_tables_load(struct otlp_tables *tables);
void otlp_tables_deinit(struct otlp_tables *tables);

/* These leave a bad reference in `error`, and give the empty entry for it. */
struct str otlp_text_at(struct otlp_tables *tables, int32_t position);
const Otlp__Attribute *otlp_attribute_at(struct otlp_tables *tables, int32_t position);
const Otlp__Link *otlp_link_at(struct otlp_tables *tables, int32_t position);
uint32_t otlp_stack_at(struct otlp_tables *tables, int32_t position);

/* Empty unless the value, which may be NULL, is a text. */
struct str otlp_value_text(struct otlp_tables *tables, const Otlp__Value *value);
/* NULL if none of the attributes has this key. */
const Otlp__Value *otlp_find_value(struct otlp_tables *tables, const int32_t *attributes, size_t count,
				   const char *key);
