/*
 * What one call or wait was made of. Its waits are exact. The rest of its time is divided among the functions
 * that ran by the CPU samples within it, or in a trace without samples by the calls within it.
 */
#pragma once

#include "analysis/view/own_code.h"
#include "analysis/waits/longest.h"

enum part_kind { PART_RAN, PART_BLOCKED, PART_PREEMPTED };

struct span_cause {
	enum part_kind kind;
	uint32_t callee;	     /* the symbol that it waited in, or 0 */
	uint32_t waker;		     /* the symbol that ended the wait or held the lock, or 0 */
	uint32_t waker_thread, lock; /* strings */
};

struct span_part {
	int64_t duration;
	struct span_cause cause;
	uint32_t path; /* see breakdown_path() */
};

struct breakdown {
	const struct view *view;
	VEC(struct span_part) parts; /* of the latest span, largest first; they add up to its duration */

	/* Private. */
	struct own_place *places;
	uint32_t *owners;
	uint32_t clock, waits, wakers, blame; /* metrics, or NO_ID */
	id_vec samples;			      /* by owner and time */
	VEC(struct span_cause) causes;
	struct stacks paths; /* a cause, and then symbols */
	VEC(cost_t) times;   /* for each path */
	id_vec frames;
};

/* Borrows the view. */
void breakdown_init(struct breakdown *breakdown, const struct view *view);
void breakdown_deinit(struct breakdown *breakdown);

/* Fills `parts`. A path goes as deep as still explains a twentieth of its cause's time. */
void breakdown_explain(struct breakdown *breakdown, const struct long_span *span);
/* Replaces `symbols` by the functions that lead from the span's own to the part; none if that is all. */
void breakdown_path(const struct breakdown *breakdown, const struct span_part *part, id_vec *symbols);
