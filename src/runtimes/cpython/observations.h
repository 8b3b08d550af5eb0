/*
 * The stacks that one thread has been seen to have, by reading the process while it runs.
 *
 * Such a read is torn where calls begin or end during it. So the thread is read twice, and only the outer
 * frames on which both reads agree are kept. They make a tree, which grows with each look.
 */
#pragma once

#include "runtimes/cpython/frames.h"

#define LOOKS_REMEMBERED 64

struct observed_frame {
	struct python_frame frame; /* its offset is the one seen last */
	uint32_t caller;	   /* NO_ID for the outermost */
	int32_t caller_offset;
	uint32_t depth;
	uint32_t next_at_address;
	uint64_t seen; /* the number of the last look that had it */
};

struct look {
	int64_t time;
	uint32_t innermost; /* NO_ID if it found no frames */
};

/* Zero-initialized is empty. */
struct observations {
	uint64_t thread_pointer;
	VEC(struct observed_frame) frames;
	struct table table;
	struct map by_address;		     /* the newest frame at each */
	struct look looks[LOOKS_REMEMBERED]; /* a ring */
	uint64_t look_count;
	/* The recent shares of the looks that found a function at a new place, and of the samples whose
	 * traces agreed with no frame in full. */
	float novelty, doubt;
};

static inline void note_in_share(float *share, bool counts)
{
	*share += ((float)counts - *share) / 32;
}

void observations_deinit(struct observations *observations);

/* Looks at the thread whose stack holds `sp`. */
void observations_look(struct observations *observations, struct python_codes *codes, uint64_t sp);
/* The innermost frame that the thread had both at the last look before `time` and now, or NO_ID. */
uint32_t observations_lasting(const struct observations *observations, int64_t time);
