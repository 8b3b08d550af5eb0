/*
 * The format of Valgrind's callgrind, which KCachegrind shows: for each function, its own cost by line and
 * the inclusive cost of its calls to each other function. It is a graph, and has no call paths.
 */
#pragma once

#include "formats/format.h"

/* In Cairn's own files: the caller of the outermost frames, and the note that stands for no call counts. */
#define CALLGRIND_ROOT "[root]"
#define CALLGRIND_UNCOUNTED "Calls: not counted by sampling, and all given as 1"

struct error *callgrind_read(const struct source *source, struct builder *builder);
struct error *callgrind_write(const struct view *view, const struct write_options *options, FILE *out);
