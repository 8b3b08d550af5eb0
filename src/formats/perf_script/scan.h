/*
 * The part of reading that runs on threads. A scanner reduces a piece of text to samples and line ids, and
 * never touches the profile.
 *
 * Nearly all bytes are frame lines that were seen before. The outer end of a call chain is compared with the
 * previous chain as plain bytes. Each further line is first compared with the one that last followed its
 * caller, and only if that fails is it found and looked up by hash.
 */
#pragma once

#include "formats/perf_script/lines.h"
#include "formats/stray_lines.h"

struct scanned_sample {
	struct script_columns columns; /* points into the text */
	size_t shared;		       /* its outermost lines that are those of the sample before */
	size_t added;		       /* its further lines, which are the next ones in `line_ids` */
};

struct known_line {
	struct str text;
	uint32_t successor; /* the line that last stood above it, or NO_ID */
	bool is_source;
};

/* A line of the previous call chain. */
struct chain_line {
	size_t tail;   /* bytes from its start to the end of the chain */
	size_t number; /* lines in those bytes, empty ones included */
	uint32_t id;
	bool has_frames; /* in those bytes */
};

/* What a piece was reduced to. Zero-initialized is ready. */
struct scan {
	VEC(struct scanned_sample) samples;
	id_vec line_ids; /* outermost first, so a source line comes before its frame */
	uint64_t line_count, lost_samples;
	struct stray_lines strays; /* numbered within the piece */
};

/* Zero-initialized is ready. */
struct scanner {
	/* Kept from piece to piece. */
	struct strset lines;
	VEC(struct known_line) known;

	struct str previous_chain;
	VEC(struct chain_line) previous_lines;
};

void scan_deinit(struct scan *scan);
void scanner_deinit(struct scanner *scanner);
/* `text` ends where a sample starts, or with the input. Replaces what `scan` held. */
void scanner_run(struct scanner *scanner, const struct script_layout *layout, struct str text,
		 struct scan *scan);

/* The offset of the last whole line in `text` that starts a sample; 0 if there is none. */
size_t script_last_sample_start(struct str text, const struct script_layout *layout);
