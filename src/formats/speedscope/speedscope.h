/*
 * speedscope's own JSON: a table of frames, and profiles that are either weighted stacks ("sampled") or the
 * opening and closing of frames ("evented").
 */
#pragma once

#include "formats/format.h"

struct error *speedscope_read(const struct source *source, struct builder *builder);
struct error *speedscope_write(const struct view *view, const struct write_options *options, FILE *out);
