#include "unwind/flow/trace.h"

#include "unwind/flow/dataflow.h"

#define MAX_ROUNDS 8
#define MAX_EXITS 1024
#define FUNCTION_ALIGNMENT 16

struct exit {
	uint32_t node;
	uint32_t suspect; /* the call on the way to it that is likeliest not to return, or NO_ID */
	uint32_t doubts;  /* about all those calls */
	struct caller_values caller;
};

struct tracer {
	struct findings *findings;
	const struct cpu *cpu;
	struct trace_start start;
	struct flow_graph graph;
	struct dataflow dataflow;
	VEC(struct exit) exits;
	struct caller_values caller;
	bool has_cut;

	/* Of the instruction that was visited last. */
	uint32_t layout;
	uint64_t depends_on;

	size_t aligned_calls, breaches;
};

static void cut_after(struct tracer *tracer, uint32_t call)
{
	tracer->graph.nodes.data[call].next = NO_ID;
	tracer->has_cut = true;
}

static void note_exit(void *context, uint32_t id, const struct state *state, uint64_t changed)
{
	(void)changed;
	struct tracer *tracer = context;
	uint32_t exit_layout = tracer->graph.nodes.data[id].exit_layout;
	if (exit_layout == NO_ID || tracer->exits.len == MAX_EXITS)
		return;
	struct layout layout = findings_layout(tracer->findings, exit_layout);
	vec_push(&tracer->exits, (struct exit){id, NO_ID, 0, layout_read(tracer->cpu, &layout, state)});
}

/* Whether the code after a call is likely to be there for other reasons. */
static bool is_doubtful(const struct tracer *tracer, const struct node *call)
{
	uint64_t next =
		program_skip_padding(&tracer->findings->program, call->address + call->instruction.length);
	return call->callee.returns == RETURNS_PERHAPS || next % FUNCTION_ALIGNMENT == 0;
}

/* Looks back along one path to the exit. Compiled code makes no call with nothing but its return address on
 * the stack, so if it seems to, the path has run from that call into the next function. False then. */
static bool retrace(struct tracer *tracer, struct exit *exit)
{
	const struct arrival *arrivals = tracer->dataflow.arrivals.data;
	struct value entry_sp = value_plus(exit->caller.cfa, -layout_at_entry(tracer->cpu).cfa.offset);
	unsigned most_suspicion = 0;
	for (uint32_t id = arrivals[exit->node].from; id != NO_ID; id = arrivals[id].from) {
		const struct node *node = &tracer->graph.nodes.data[id];
		if (node->instruction.flow != FLOW_CALL)
			continue;
		bool has_no_frame = same_value(arrivals[id].sp, entry_sp);
		if (has_no_frame && is_doubtful(tracer, node)) {
			cut_after(tracer, id);
			return false;
		}
		unsigned suspicion = has_no_frame ? 3 : node->callee.returns == RETURNS_PERHAPS ? 2 : 1;
		exit->doubts += suspicion;
		if (suspicion > most_suspicion) {
			most_suspicion = suspicion;
			exit->suspect = id;
		}
	}
	return true;
}

static bool can_be_found_at_start(const struct tracer *tracer, const struct caller_values *caller)
{
	struct state state;
	struct layout layout;
	state_init(&state);
	return layout_find(tracer->cpu, caller, &state, false, &layout);
}

static bool contradicts(const struct exit *exit, const struct caller_values *caller)
{
	return same_origin(exit->caller.cfa, caller->cfa) && !same_value(exit->caller.cfa, caller->cfa);
}

/* The exit with the fewest doubts, of those that do not just confirm `given`; or NULL. */
static const struct exit *best_exit(struct tracer *tracer, const struct caller_values *given)
{
	const struct exit *best = NULL;
	vec_foreach (exit, &tracer->exits) {
		if (given && !contradicts(exit, given))
			continue;
		if (!retrace(tracer, exit))
			exit->caller.cfa = (struct value){0};
		else if ((!best || exit->doubts < best->doubts) &&
			 can_be_found_at_start(tracer, &exit->caller))
			best = exit;
	}
	return best;
}

/* Sets the caller's values. An exit that disagrees with them is put down to a call that does not return. */
static enum obstacle find_caller(struct tracer *tracer)
{
	bool is_given = tracer->start.kind != START_ANYWHERE;
	if (is_given) {
		struct state state;
		state_init(&state);
		struct layout layout = findings_layout(tracer->findings, tracer->start.layout);
		tracer->caller = layout_read(tracer->cpu, &layout, &state);
	}
	tracer->exits.len = 0;
	dataflow_visit(&tracer->dataflow, note_exit, tracer);
	const struct exit *best = best_exit(tracer, is_given ? &tracer->caller : NULL);
	if (!is_given && !best)
		return tracer->exits.len && !tracer->has_cut ? OBSTACLE_LOST_STACK : OBSTACLE_NO_EXIT;
	if (!is_given)
		tracer->caller = best->caller;
	vec_foreach (exit, &tracer->exits) {
		if (!contradicts(exit, &tracer->caller))
			continue;
		if (exit->suspect == NO_ID || tracer->start.kind > START_KNOWN)
			return OBSTACLE_CONFLICT;
		cut_after(tracer, exit->suspect);
	}
	return OBSTACLE_NONE;
}

static void check_convention(void *context, uint32_t id, const struct state *state, uint64_t changed)
{
	(void)changed;
	struct tracer *tracer = context;
	struct value sp = state->registers[tracer->cpu->stack_pointer], cfa = tracer->caller.cfa;
	const struct node *node = &tracer->graph.nodes.data[id];
	/* A label of an interpreter, taken for a function, overwrites registers that it has not saved. */
	if (node->instruction.flow == FLOW_JUMP && node->instruction.via != NO_REGISTER)
		tracer->breaches += !layout_keeps_all(tracer->cpu, &tracer->caller, state);
	if (node->instruction.flow != FLOW_CALL || node->callee.returns == RETURNS_SURELY ||
	    !same_origin(sp, cfa))
		return;
	bool is_aligned = ((uint64_t)cfa.offset - (uint64_t)sp.offset) % tracer->cpu->stack_alignment == 0;
	++*(is_aligned && sp.offset < cfa.offset ? &tracer->aligned_calls : &tracer->breaches);
}

static enum obstacle solve(struct tracer *tracer)
{
	if (!flow_graph_build(&tracer->graph, tracer->findings, tracer->start.address))
		return OBSTACLE_TOO_LARGE;
	if (!tracer->graph.nodes.data[0].instruction.length)
		return OBSTACLE_UNREADABLE;
	enum obstacle obstacle = OBSTACLE_NONE;
	tracer->has_cut = true;
	for (int round = 0; tracer->has_cut && !obstacle; round++) {
		tracer->has_cut = false;
		if (round == MAX_ROUNDS || !dataflow_solve(&tracer->dataflow))
			return round == MAX_ROUNDS ? OBSTACLE_CONFLICT : OBSTACLE_TOO_LARGE;
		obstacle = find_caller(tracer);
	}
	if (obstacle || tracer->start.kind < START_GUESSED)
		return obstacle;
	dataflow_visit(&tracer->dataflow, check_convention, tracer);
	bool lacks_evidence = tracer->start.kind == START_UNLIKELY && !tracer->aligned_calls;
	return tracer->breaches || lacks_evidence ? OBSTACLE_NO_EXIT : OBSTACLE_NONE;
}

static void add_row(void *context, uint32_t id, const struct state *state, uint64_t changed)
{
	struct tracer *tracer = context;
	struct findings *findings = tracer->findings;
	const struct node *node = &tracer->graph.nodes.data[id];
	uint64_t end = node->address + node->instruction.length;
	if (changed & tracer->depends_on) {
		struct layout layout;
		bool is_found = layout_find(tracer->cpu, &tracer->caller, state,
					    findings->avoids_frame_pointer, &layout);
		tracer->layout = is_found ? findings_add_layout(findings, &layout) : NO_ID;
		tracer->depends_on = is_found ? layout_depends_on(tracer->cpu, &layout) : UINT64_MAX;
	}
	if (tracer->layout != NO_ID)
		rows_add(&findings->rows, node->address, end, tracer->layout);
}

enum obstacle trace_from(struct findings *findings, struct trace_start start, struct rows *failures)
{
	struct tracer tracer = {findings, findings->program.cpu, start, .depends_on = UINT64_MAX};
	tracer.dataflow = (struct dataflow){tracer.cpu, .graph = &tracer.graph};
	enum obstacle obstacle = solve(&tracer);
	if (!obstacle)
		dataflow_visit(&tracer.dataflow, add_row, &tracer);
	/* What could not be learnt from here will not be from further on, unless the paths fell out on the
	 * way. */
	vec_foreach (node, &tracer.graph.nodes)
		if (failures && obstacle && (obstacle == OBSTACLE_TOO_LARGE || !tracer.exits.len))
			rows_add(failures, node->address, node->address + node->instruction.length, obstacle);
	vec_deinit(&tracer.exits);
	dataflow_deinit(&tracer.dataflow);
	flow_graph_deinit(&tracer.graph);
	return obstacle ? obstacle : OBSTACLE_LOST_STACK;
}
