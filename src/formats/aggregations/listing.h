/* What the readers of DTrace, bpftrace and bcc share: a stack that is listed innermost first, then its count.
 */
#pragma once

#include "formats/format.h"
#include "formats/stray_lines.h"

/* Fills `printed` from the text of a frame. */
struct printed_frame;
typedef void frame_parser(struct str text, struct printed_frame *printed);

struct frame_range {
	uint32_t first, count;
};

struct listing {
	const struct source *source;
	struct builder *builder;
	frame_parser *parse;
	int64_t wait_unit; /* if the counts are lengths of waits: the nanoseconds in one */
	struct stray_lines strays;

	struct strset texts;
	VEC(struct frame_range) range_of_text;
	id_vec built;
	id_vec frames; /* of the entry being read, innermost first */
};

void listing_deinit(struct listing *listing);
/* Adds a caller of the frames so far. */
struct error *listing_add_frame(struct listing *listing, struct str text);
/* Makes a sample of the frames so far, and starts the next entry. */
struct error *listing_add_sample(struct listing *listing, struct str metric, uint32_t thread,
				 struct str count);
/* Warns of stray lines, and of a last entry without its count. */
void listing_finish(struct listing *listing);

/* An integer, whether or not it fits in 64 bits. */
bool listing_is_count(struct str text);

/* The text does not say which frames are the kernel's, but those end where the kernel was entered. */
bool frame_is_kernel_entry(const struct profile *profile, uint32_t frame);
/* Makes kernel frames of the innermost `count`. */
void listing_mark_kernel(struct listing *listing, size_t count);
