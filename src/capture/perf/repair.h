/* Makes up for lost records of mappings, forks and exits from what /proc shows, so that a loss spoils a
 * moment and not the rest of the recording. */
#pragma once

#include "capture/perf/handler.h"

struct repair {
	struct perf_handler *handler;
	int64_t children_since; /* a member's child that is older is left out; on CLOCK_BOOTTIME */
	int64_t loss;		/* when the first since the last look was noticed, or 0 */
	int64_t last_look, next_look;
	id_vec gone; /* threads that the last look missed, whose exits may still be under way */
};

/* As the recording starts. Borrows the handler. */
void repair_init(struct repair *repair, struct perf_handler *handler);
void repair_deinit(struct repair *repair);
void repair_note_loss(struct repair *repair);
/* Reads /proc once the records from before a loss have been handled, as an exec among them would undo its
 * work. */
void repair_work(struct repair *repair, int64_t reached);
