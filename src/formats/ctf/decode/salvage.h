/*
 * libbabeltrace2 refuses a whole trace if one stream file is cut short, as when the tracer was killed or the
 * disk filled. A salvage is a temporary folder that stands in for such a trace: links to its sound files,
 * and copies of the others up to their damage. Zero-initialized is none.
 */
#pragma once

#include "base/strset.h"
#include "formats/ctf/decode/listener.h"

struct salvage {
	char *folder;
	struct strset shortened; /* names of files */
};

/* False if the trace needs no salvage or is beyond it. The listener hears of each file that is left out. */
bool salvage_init(struct salvage *salvage, const char *folder, const struct ctf_listener *listener);
void salvage_deinit(struct salvage *salvage);
