/* From the rows of a frame table to the profile's frames. A bare address is named from its binary. */
#pragma once

#include "base/map.h"
#include "formats/firefox/document.h"
#include "formats/format.h"

/* Set the first two fields; the rest starts as zero. One serves a whole file. */
struct frame_maker {
	const struct source *source;
	struct builder *builder;
	struct resolver *resolver;
	struct strset libraries; /* each is mapped into a made-up process, whose id is its number */
};

void frame_maker_deinit(struct frame_maker *maker);
/* Adds the warnings about binaries. */
void frame_maker_finish(struct frame_maker *maker);

/* Replaces `frames` by those of a row, outermost first. `tables` has all that the thread sees. False if the
 * row refers to something that the tables lack. */
bool frame_maker_make(struct frame_maker *maker, const struct gecko_process *process,
		      const struct gecko_tables *tables, int64_t row, bool is_leaf, id_vec *frames);
