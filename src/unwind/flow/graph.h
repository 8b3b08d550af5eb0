/* The instructions that can follow one, up to returns and to code whose layout is known already. */
#pragma once

#include "unwind/flow/findings.h"

struct node {
	uint64_t address;
	struct instruction instruction;
	uint32_t next, target; /* nodes, or NO_ID */
	uint32_t exit_layout;  /* for a return, a tail call or known code, its layout; else NO_ID */
	struct callee callee;  /* of a call */
	bool is_known;	       /* it stands for known code, and has no instruction */
	bool is_join;	       /* the first node, or one that a jump leads to */
};

/* Zero-initialized is empty. */
struct flow_graph {
	VEC(struct node) nodes; /* from the start */
	struct map by_address;
};

void flow_graph_deinit(struct flow_graph *graph);
/* False if there are more than MAX_ANALYSED_INSTRUCTIONS. */
bool flow_graph_build(struct flow_graph *graph, struct findings *findings, uint64_t start);
