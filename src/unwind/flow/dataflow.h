/* The state at each instruction of a graph: what holds on every path from its start. */
#pragma once

#include "unwind/flow/graph.h"

/* A run of instructions that is entered only at its first. */
struct block {
	uint32_t node;
	bool is_reached, is_stale;
	bool awaits_trust, is_trusted; /* see pass_after_call() */
	struct state state;
};

/* How a node was first reached. */
struct arrival {
	uint32_t block; /* that it starts, or NO_ID */
	uint32_t from;	/* a node, or NO_ID */
	struct value sp;
};

/* Zero-initialized but for the first two is ready. */
struct dataflow {
	const struct cpu *cpu;
	struct flow_graph *graph;
	VEC(struct block) blocks;     /* by address */
	VEC(struct arrival) arrivals; /* by node */
	size_t steps;
};

void dataflow_deinit(struct dataflow *dataflow);
/* False if it takes too long. It may be repeated after edges were cut. */
bool dataflow_solve(struct dataflow *dataflow);

/* Visits each instruction that was reached, with the state before it and what the one before has changed. */
typedef void node_visitor(void *context, uint32_t node, const struct state *state, uint64_t changed);
void dataflow_visit(const struct dataflow *dataflow, node_visitor *visit, void *context);
