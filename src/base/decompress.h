/* Streaming gzip, zstd and xz, behind one interface. Concatenated members and frames are one stream. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"

struct decompressor;

/* NULL unless `head` starts with the magic number of one of them. */
struct decompressor *decompressor_create(struct str head);
void decompressor_destroy(struct decompressor *decompressor);

/* Consumes some of `source`, and appends to `out` within its spare capacity. */
struct error *decompressor_run(struct decompressor *decompressor, struct str *source, struct strbuf *out);
/* Whether the stream could properly end here. */
bool decompressor_at_boundary(const struct decompressor *decompressor);
