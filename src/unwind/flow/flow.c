/*
 * Where to start the analysis. In order:
 *
 * 1. At the function's symbol.
 * 2. At the address itself, which needs no symbols but a path to a return.
 * 3. At the nearest places before it that other code calls or jumps to, or whose address is taken.
 * 4. At the start of the piece of code that it is in, as a case of the function's switch or a landing pad.
 */
#include "unwind/flow/flow.h"

#include "unwind/flow/hidden_edges.h"
#include "unwind/flow/references.h"
#include "unwind/flow/trace.h"

#define MAX_REFERENCES_TRIED 24
#define MAX_JUMPS_FOLLOWED 2
#define MAX_PIECES_TRIED 256
#define MAX_GAP_BYTES (32 << 10)

struct flow_analysis {
	struct findings findings;
	uint32_t entry_layout;
	struct map tried_starts, tried_pieces; /* sets of addresses */
	struct map functions;		       /* by start: the index in `hidden_edges` */
	VEC(struct hidden_edges) hidden_edges;
	struct rows failures;
	bool has_references;
	reference_vec references;
	VEC(struct rule) rules; /* by layout */
	struct arena arena;
};

struct flow_analysis *flow_create(struct program program, bool avoids_frame_pointer)
{
	struct flow_analysis *flow = xcalloc(1, sizeof *flow);
	flow->findings = (struct findings){program, .avoids_frame_pointer = avoids_frame_pointer};
	struct layout layout = layout_at_entry(program.cpu);
	flow->entry_layout = findings_add_layout(&flow->findings, &layout);
	return flow;
}

void flow_destroy(struct flow_analysis *flow)
{
	if (!flow)
		return;
	findings_deinit(&flow->findings);
	map_deinit(&flow->tried_starts);
	map_deinit(&flow->functions);
	vec_deinit(&flow->hidden_edges);
	map_deinit(&flow->tried_pieces);
	rows_deinit(&flow->failures);
	vec_deinit(&flow->references);
	vec_deinit(&flow->rules);
	arena_deinit(&flow->arena);
	free(flow);
}

static uint32_t layout_at(const struct flow_analysis *flow, uint64_t address)
{
	return rows_find(&flow->findings.rows, address);
}

static bool is_solved(const struct flow_analysis *flow, uint64_t address)
{
	return layout_at(flow, address) != NO_ID;
}

static bool is_first_time(struct map *set, uint64_t address)
{
	size_t count = set->entries.len;
	return map_number(set, address) == count;
}

static void try_entry(struct flow_analysis *flow, uint64_t entry, enum start_kind kind)
{
	if (is_first_time(&flow->tried_starts, entry))
		trace_from(&flow->findings, (struct trace_start){entry, kind, flow->entry_layout}, NULL);
}

static enum obstacle trace_to_exits(struct flow_analysis *flow, uint64_t address)
{
	uint32_t failure = rows_find(&flow->failures, address);
	if (failure != NO_ID)
		return failure;
	return trace_from(&flow->findings, (struct trace_start){.address = address}, &flow->failures);
}

/* GCC moves the unlikely paths of a function to such a symbol, and jumps there with the frame in place. */
static bool is_cold_part(const struct code_symbol *symbol)
{
	return strstr(symbol->name, ".cold");
}

static void try_piece(struct flow_analysis *flow, uint64_t start, struct hidden_edges hidden)
{
	if (!is_first_time(&flow->tried_pieces, start))
		return;
	trace_to_exits(flow, start);
	const struct trace_start guesses[] = {{start, START_GUESSED, hidden.at_table_jump},
					      {start, START_GUESSED, hidden.at_other_jump},
					      {start, START_GUESSED, hidden.at_call},
					      {start, START_UNLIKELY, flow->entry_layout}};
	for (size_t i = 0; i < ARRAY_LEN(guesses) && !is_solved(flow, start); i++)
		if (guesses[i].layout != NO_ID)
			trace_from(&flow->findings, guesses[i], NULL);
}

/* The unsolved code around an address, as far as it is near and in the function. */
static struct range find_gap(const struct flow_analysis *flow, struct range function, uint64_t address)
{
	struct range gap = {address, address, 0};
	while (gap.start > function.start && address - gap.start < MAX_GAP_BYTES &&
	       !is_solved(flow, gap.start - 1))
		gap.start--;
	while (gap.end < function.end && gap.end - address < MAX_GAP_BYTES && !is_solved(flow, gap.end))
		gap.end++;
	return gap;
}

/* Unless the function's extent `is_exact`, the gap may be another function's. Then the only evidence is a
 * table jump whose layout holds right beside it. */
static struct hidden_edges edges_to_gap(struct flow_analysis *flow, struct range function, bool is_exact,
					struct range gap)
{
	uint32_t id = map_number(&flow->functions, function.start);
	if (id == flow->hidden_edges.len)
		vec_push(&flow->hidden_edges,
			 hidden_edges_find(&flow->findings, function.start, function.end));
	struct hidden_edges hidden = flow->hidden_edges.data[id];
	if (is_exact)
		return hidden;
	bool is_beside = layout_at(flow, gap.start - 1) == hidden.at_table_jump ||
			 layout_at(flow, gap.end) == hidden.at_table_jump;
	return (struct hidden_edges){is_beside ? hidden.at_table_jump : NO_ID, NO_ID, NO_ID};
}

/* Tries each piece of code between the last that was solved and the address. */
static void try_pieces(struct flow_analysis *flow, struct range function, bool is_exact, uint64_t address)
{
	struct range gap = find_gap(flow, function, address);
	uint64_t at = gap.start;
	if (address - at == MAX_GAP_BYTES)
		return;
	struct hidden_edges hidden = edges_to_gap(flow, function, is_exact, gap);
	struct program *program = &flow->findings.program;
	bool is_start = true;
	struct instruction next;
	for (size_t tried = 0;
	     at <= address && tried < MAX_PIECES_TRIED && program_decode(program, at, &next);
	     at += next.length) {
		if (next.flow == FLOW_PADDING)
			continue;
		if (is_start && !is_solved(flow, at)) {
			try_piece(flow, at, hidden);
			tried++;
		}
		is_start =
			!flow_goes_on(next.flow) || is_solved(flow, at) ||
			(next.flow == FLOW_CALL &&
			 callees_ask(&flow->findings.callees, program, at, &next).returns == RETURNS_NEVER);
	}
}

/* The target of the first reference from number `at` on that may start a function, or a limit. */
static uint64_t next_entry(const struct flow_analysis *flow, size_t at, uint64_t address)
{
	for (; at < flow->references.len && flow->references.data[at].target - address < MAX_FUNCTION_BYTES;
	     at++)
		if (flow->references.data[at].is_entry)
			return flow->references.data[at].target;
	return address + MAX_GAP_BYTES;
}

/* NOLINTBEGIN(misc-no-recursion): to MAX_JUMPS_FOLLOWED */
static enum obstacle solve(struct flow_analysis *flow, uint64_t address, unsigned jumps_left);

static void try_jump(struct flow_analysis *flow, const struct reference *jump, unsigned jumps_left)
{
	if (!jumps_left || is_solved(flow, jump->target) || !is_first_time(&flow->tried_starts, jump->target))
		return;
	struct rule rule;
	struct layout layout;
	uint32_t id = NO_ID;
	if (!program_table_rule(&flow->findings.program, jump->source, &rule)) {
		solve(flow, jump->source, jumps_left - 1);
		id = layout_at(flow, jump->source);
	} else if (layout_from_rule(flow->findings.program.cpu, &rule, &layout)) {
		id = findings_add_layout(&flow->findings, &layout);
	}
	if (id != NO_ID)
		trace_from(&flow->findings, (struct trace_start){jump->target, START_KNOWN, id}, NULL);
}

/* Goes back as far as `first`. */
static void try_references(struct flow_analysis *flow, uint64_t first, uint64_t address, unsigned jumps_left)
{
	if (!flow->has_references)
		references_find(&flow->findings.program, &flow->references);
	flow->has_references = true;
	const struct reference *references = flow->references.data;
	size_t at = PARTITION_POINT(i, flow->references.len, references[i].target <= address);
	struct range function = {.end = next_entry(flow, at, address)};
	for (size_t tried = 0; at-- && references[at].target >= first && !is_solved(flow, address);) {
		const struct reference *reference = &references[at];
		struct rule rule;
		if (address - reference->target > MAX_FUNCTION_BYTES ||
		    program_table_rule(&flow->findings.program, reference->target, &rule))
			break;
		if (!reference->is_entry) {
			if (reference->kind == REFERENCE_JUMP && tried++ < MAX_REFERENCES_TRIED)
				try_jump(flow, reference, jumps_left);
			continue;
		}
		try_entry(flow, reference->target,
			  reference->kind == REFERENCE_CALL ? START_KNOWN : START_GUESSED);
		if (!function.start && layout_at(flow, reference->target) == flow->entry_layout)
			function.start = reference->target;
		if (tried++ >= MAX_REFERENCES_TRIED)
			break;
	}
	if (function.start && !is_solved(flow, address))
		try_pieces(flow, function, false, address);
}

static enum obstacle solve(struct flow_analysis *flow, uint64_t address, unsigned jumps_left)
{
	struct code_symbol symbol = {0};
	bool has_entry = program_symbol(&flow->findings.program, address, &symbol) && !is_cold_part(&symbol);
	if (has_entry && !is_solved(flow, address))
		try_entry(flow, symbol.start, START_KNOWN);
	if (is_solved(flow, address))
		return OBSTACLE_NONE;
	enum obstacle obstacle = trace_to_exits(flow, address);
	if (is_solved(flow, address) || obstacle == OBSTACLE_TOO_LARGE || obstacle == OBSTACLE_UNREADABLE)
		return obstacle;
	if (has_entry && symbol.has_size)
		try_pieces(flow, (struct range){symbol.start, symbol.end, 0}, true, address);
	else
		try_references(flow, symbol.start, address, jumps_left);
	return obstacle;
}
/* NOLINTEND(misc-no-recursion) */

static bool is_direct_call(struct program *program, const struct calls *calls)
{
	return calls->direct_length && (!calls->indirect_length || program_bytes(program, calls->target).len);
}

struct rule flow_rule(struct flow_analysis *flow, uint64_t address, bool is_in_call)
{
	struct program *program = &flow->findings.program;
	enum obstacle obstacle = OBSTACLE_NOT_CALLED;
	if (!is_in_call) {
		obstacle = solve(flow, address, MAX_JUMPS_FOLLOWED);
	} else if (!is_solved(flow, address)) {
		struct calls calls = program_calls_before(program, address + 1);
		size_t length = is_direct_call(program, &calls) ? calls.direct_length : calls.indirect_length;
		if (length)
			obstacle = solve(flow, address + 1 - length, MAX_JUMPS_FOLLOWED);
		else if (!program_bytes(program, address).len)
			obstacle = OBSTACLE_UNREADABLE;
	}
	uint32_t id = layout_at(flow, address);
	if (id == NO_ID)
		return (struct rule){.kind = RULE_NONE, .obstacle = obstacle};
	vec_resize(&flow->rules, flow->findings.layouts.items.len, 0);
	struct rule *rule = &flow->rules.data[id];
	if (rule->kind == RULE_UNKNOWN) {
		struct layout layout = findings_layout(&flow->findings, id);
		*rule = layout_to_rule(program->cpu, &layout, &flow->arena);
		rule->is_derived = true;
	}
	return *rule;
}

struct rule flow_rule_in_runtime(struct flow_analysis *flow, uint64_t address, bool is_generated,
				 struct rule failure)
{
	struct program *program = &flow->findings.program;
	struct rule rule = program->cpu->rule_in_runtime
				   ? program->cpu->rule_in_runtime(program, address, is_generated)
				   : failure;
	return rule.kind == RULE_NONE ? failure : rule;
}

bool flow_has_rule(const struct flow_analysis *flow, uint64_t address)
{
	return is_solved(flow, address);
}

enum call_evidence flow_check_call(struct flow_analysis *flow, uint64_t return_address, uint64_t callee)
{
	struct program *program = &flow->findings.program;
	struct calls calls = program_calls_before(program, return_address);
	enum call_evidence evidence = CALL_IMPOSSIBLE;
	if (is_direct_call(program, &calls))
		evidence = callees_reach(&flow->findings.callees, program, calls.target, callee);
	return !evidence && calls.indirect_length ? CALL_POSSIBLE : evidence;
}
