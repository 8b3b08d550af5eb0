/*
 * pprof's profiles: one protobuf message, usually in gzip. See pprof.proto.
 *
 * Protobuf messages merge when they are concatenated, so both directions handle the samples one by one, and
 * only the tables are ever in memory as structures.
 */
#pragma once

#include <pprof.pb-c.h>

#include "base/cursor.h"
#include "formats/format.h"

enum { PPROF_SAMPLES_FIELD = 2 };

struct pprof_field {
	uint64_t number;
	struct str whole, payload; /* with and without its tag and length */
};

/* Splits off the next field of a Profile. False at the end, if the field runs past that (`failed` is then
 * set), or if it is not a field that a Profile can have (the cursor then stays before it). */
bool pprof_next_field(struct cursor *cursor, struct pprof_field *field);

struct error *pprof_read(const struct source *source, struct builder *builder);
struct error *pprof_write(const struct view *view, const struct write_options *options, FILE *out);
