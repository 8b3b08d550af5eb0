/* From the events of a CTF trace to a profile. */
#pragma once

#include "formats/format.h"

/* Reads the folders as one trace, which messages call `path`. */
struct error *ctf_read(const char *path, const name_vec *folders, const struct read_options *options,
		       struct builder *builder);
