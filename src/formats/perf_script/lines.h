/*
 * The lines of `perf script`. A sample is a line of columns, any of which may be absent,
 *
 *	COMM PID/TID [CPU] MISC TIME: PERIOD EVENT: TRACEPOINT FIELDS  ADDRESS SYMBOL+OFFSET (MODULE)
 *
 * and then its call chain, innermost first: one frame a line, each perhaps followed by a source line.
 * COMM may hold anything, so the columns are found from the right, starting at the time or the event. Where
 * a bare number could be either of two columns, the width that perf pads it to decides.
 */
#pragma once

#include "formats/format.h"
#include "formats/printed_frame.h"

/* What holds for every sample of a file, judged from its start. */
struct script_layout {
	bool has_columns; /* if not, each call chain follows an empty line */
	bool has_tid, has_time, has_event;
	bool has_chains, has_modules;
};

struct script_columns {
	struct str comm, event;
	struct str rest; /* what follows the last of these columns */
	int64_t pid, tid, time;
	int64_t period; /* negative if absent */
	uint32_t cpu;
};

enum script_line { LINE_NOTHING, LINE_FRAME, LINE_SOURCE, LINE_STRAY };

/* Fills `layout`, and says how well `head` fits the format. */
enum fit script_survey(struct str head, struct script_layout *layout);

/* Reads whatever columns `line` seems to have. A number before the time is the thread if `may_have_tid`. */
void script_guess_columns(struct str line, bool may_have_tid, struct script_columns *columns);
/* False if `line` does not start a sample or a PERF_RECORD_ line in this layout. */
bool script_parse_columns(struct str line, const struct script_layout *layout,
			  struct script_columns *columns);
/* Whether the columns describe a mapping, a fork or the like, and no sample. */
bool script_is_side_record(const struct script_columns *columns);
/* The frame that ends the sample's own line; empty if there is none. */
struct str script_own_frame(const struct script_columns *columns, const struct script_layout *layout);

/* For a line that starts no sample. */
enum script_line script_classify(struct str line);
/* Adds what a LINE_SOURCE says to its frame. */
void script_parse_source(struct str line, struct printed_frame *frame);
