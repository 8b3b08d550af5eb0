/* From paths to a profile: recognizes each input by its content and reads them all into one. */
#pragma once

#include "formats/format.h"

/* "-" is standard input. */
struct error *load_profile(const char *const *paths, size_t count, const struct read_options *options,
			   struct profile **result);
/* One input that is open already. */
struct error *load_input(struct input *input, const struct read_options *options, struct builder *builder);
/* Whether the path is standard input, a pipe, or a file or folder that is plainly a profile. */
bool load_recognizes(const char *path);
