/* A tracepoint's fields as labels, from a live ring or from perf.data. libtraceevent reads the format. */
#pragma once

#include "base/strbuf.h"
#include "profile/building/builder.h"

struct tracepoint_fields;

/* `format` is the text of tracefs's events/GROUP/NAME/format; `swap` says that the samples' byte order is not
 * this machine's. */
struct error *tracepoint_fields_create(struct str format, bool swap, struct tracepoint_fields **result);
void tracepoint_fields_destroy(struct tracepoint_fields *fields);
DEFINE_AUTO(tracepoint_fields_destroy, struct tracepoint_fields *)

/* The format's ID, which is the `config` of its perf events. */
uint64_t tracepoint_fields_id(const struct tracepoint_fields *fields);
/* Appends their names, with ", " between them. */
void tracepoint_fields_list(const struct tracepoint_fields *fields, struct strbuf *out);
/* The label set for a sample's PERF_SAMPLE_RAW, after `first` unless that is NULL. The common_ fields are
 * left out, and so is one that lies outside `raw`. */
uint32_t tracepoint_fields_labels(struct tracepoint_fields *fields, struct builder *builder, struct str raw,
				  const struct label *first);
