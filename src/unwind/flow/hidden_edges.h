/* The layouts in which a function goes on to code that no jump names. */
#pragma once

#include "unwind/flow/findings.h"

/* Each is NO_ID if the function has no such instruction, or several that disagree. */
struct hidden_edges {
	uint32_t at_table_jump; /* to the cases of a switch */
	uint32_t at_other_jump; /* a tail call, or a switch in a function without a frame */
	uint32_t at_call;	/* to an exception's landing pad */
};

/* Looks at the instructions in the range whose layouts have been found. */
struct hidden_edges hidden_edges_find(struct findings *findings, uint64_t start, uint64_t end);
