/* A view as the text of `perf script`: one metric, each sample with its call chain, in order of time. */
#pragma once

#include "formats/format.h"

struct error *script_write(const struct view *view, const struct write_options *options, FILE *out);
