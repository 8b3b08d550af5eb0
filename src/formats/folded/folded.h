/*
 * Folded stacks: "outer;inner COUNT", one stack a line.
 *
 * A count may be negative or have a fraction. A file whose lines all end in two counts is a comparison, and
 * gives the metrics "before" and "after".
 */
#pragma once

#include "formats/format.h"

#define FOLDED_KERNEL_MARK "_[k]"
#define FOLDED_JIT_MARK "_[j]"
#define FOLDED_INLINED_MARK "_[i]"

struct error *folded_read(const struct source *source, struct builder *builder);
struct error *folded_write(const struct view *view, const struct write_options *options, FILE *out);
