#include "unwind/flow/callees.h"

#include "base/bounds.h"

/* Few chains of functions that never return are longer. */
#define MAX_CALL_DEPTH 5
/* Of one search for a return, with those in the functions that it passes. */
#define MAX_SEARCH_STEPS 20000

void callees_deinit(struct callees *callees)
{
	map_deinit(&callees->answers);
	vec_deinit(&callees->all);
	map_deinit(&callees->reach_ids);
	vec_foreach (reach, &callees->reaches)
		rows_deinit(&reach->code);
	vec_deinit(&callees->reaches);
}

/* Those of the C and C++ libraries. */
static bool is_known_not_to_return(const char *symbol)
{
	static const char *const names[] = {"abort",
					    "exit",
					    "_exit",
					    "_Exit",
					    "quick_exit",
					    "pthread_exit",
					    "thrd_exit",
					    "err",
					    "errx",
					    "verr",
					    "verrx",
					    "longjmp",
					    "_longjmp",
					    "siglongjmp",
					    "__longjmp_chk",
					    "__assert_fail",
					    "__assert_perror_fail",
					    "__stack_chk_fail",
					    "__stack_chk_fail_local",
					    "__chk_fail",
					    "__fortify_fail",
					    "__libc_start_main",
					    "_Unwind_Resume",
					    "__cxa_throw",
					    "__cxa_rethrow",
					    "__cxa_bad_cast",
					    "__cxa_bad_typeid",
					    "__cxa_call_unexpected",
					    "__cxa_throw_bad_array_new_length",
					    "_ZSt9terminatev",
					    "_ZSt21__glibcxx_assert_failPKciS0_S0_"};
	struct str whole = str_from(symbol), name = str_split(&whole, '@');
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (str_equal(name, str_from(names[i])))
			return true;
	return str_starts_with(name, STR("_ZSt")) && str_find(name, STR("__throw_"));
}

/* A search that takes the paths without calls first, and ends at the first return. */
struct walk {
	struct callees *callees;
	struct program *program;
	unsigned depth;
	size_t *steps_left;
	struct map seen;
	u64_vec starts, calls;
	struct callee found;
	bool has_doubts;
};

static struct callee ask(struct walk *outer, uint64_t address, const struct instruction *call);

/* Follows straight code. True if it ends in a return. */
static bool walk_from(struct walk *walk, uint64_t address)
{
	for (struct instruction next; *walk->steps_left; address += next.length, --*walk->steps_left) {
		size_t count = walk->seen.entries.len;
		if (map_number(&walk->seen, address) < count ||
		    !program_decode(walk->program, address, &next) || next.flow == FLOW_TRAP)
			return false;
		if (next.flow == FLOW_RETURN) {
			const struct cpu *cpu = walk->program->cpu;
			if (!cpu_has_link_register(cpu))
				walk->found.popped = (uint16_t)(next.effects[next.effect_count - 1].offset -
								cpu->word_size);
			walk->found.returns = walk->has_doubts ? RETURNS_PERHAPS : RETURNS_SURELY;
			return true;
		}
		if (next.flow == FLOW_CALL) {
			vec_push(&walk->calls, address);
			return false;
		}
		if (next.via != NO_REGISTER)
			walk->found.returns = RETURNS_PERHAPS;
		else if (flow_is_jump(next.flow))
			vec_push(&walk->starts, next.target);
		if (next.flow == FLOW_JUMP)
			return false;
	}
	return false;
}

static void pass_call(struct walk *walk, uint64_t address) // NOLINT(misc-no-recursion): MAX_CALL_DEPTH
{
	struct instruction call;
	if (!program_decode(walk->program, address, &call))
		return;
	enum return_kind returns = ask(walk, address, &call).returns;
	walk->has_doubts |= returns == RETURNS_PERHAPS;
	if (returns != RETURNS_NEVER)
		vec_push(&walk->starts, address + call.length);
}

static struct callee search(const struct walk *outer, uint64_t entry) // NOLINT(misc-no-recursion)
{
	struct walk walk = {outer->callees, outer->program, outer->depth + 1, outer->steps_left,
			    .found.returns = RETURNS_NEVER};
	vec_push(&walk.starts, entry);
	while (walk.starts.len || walk.calls.len) {
		if (!walk.starts.len)
			pass_call(&walk, vec_pop(&walk.calls));
		else if (walk_from(&walk, vec_pop(&walk.starts)))
			break;
	}
	if (!*walk.steps_left || !program_bytes(walk.program, entry).len)
		walk.found.returns = RETURNS_PERHAPS;
	map_deinit(&walk.seen);
	vec_deinit(&walk.starts);
	vec_deinit(&walk.calls);
	return walk.found;
}

static struct callee callee_at(struct walk *outer, uint64_t entry) // NOLINT(misc-no-recursion)
{
	struct callees *callees = outer->callees;
	uint32_t id = map_get(&callees->answers, entry);
	if (id != NO_ID)
		return callees->all.data[id];
	struct callee callee = {RETURNS_PERHAPS, 0};
	if (outer->depth == MAX_CALL_DEPTH)
		return callee;
	/* A call that leads back here finds this answer. */
	id = *map_slot(&callees->answers, entry) = (uint32_t)vec_push(&callees->all, callee);
	struct code_symbol symbol;
	const char *import = program_import(outer->program, entry).name, *name = import;
	if (!name && program_symbol(outer->program, entry, &symbol) && symbol.start == entry)
		name = symbol.name;
	if (name && is_known_not_to_return(name))
		callee.returns = RETURNS_NEVER;
	else if (!import)
		callee = search(outer, entry);
	return callees->all.data[id] = callee;
}

static bool ends_function(struct program *program, uint64_t call, uint64_t next)
{
	struct code_symbol symbol;
	struct rule rule;
	if (program_symbol(program, call, &symbol) && symbol.has_size)
		return next >= symbol.end;
	next = program_skip_padding(program, next);
	return (program_symbol(program, next, &symbol) && symbol.start == next) ||
	       (program_table_rule(program, next, &rule) && !program_table_rule(program, call, &rule));
}

static struct callee ask(struct walk *outer, uint64_t address, // NOLINT(misc-no-recursion)
			 const struct instruction *call)
{
	struct callee callee = {RETURNS_PERHAPS, 0};
	if (call->via == NO_REGISTER)
		callee = callee_at(outer, call->target);
	if (callee.returns != RETURNS_NEVER && ends_function(outer->program, address, address + call->length))
		callee.returns = RETURNS_NEVER;
	return callee;
}

struct callee callees_ask(struct callees *callees, struct program *program, uint64_t address,
			  const struct instruction *call)
{
	size_t steps_left = MAX_SEARCH_STEPS;
	return ask(&(struct walk){callees, program, .steps_left = &steps_left}, address, call);
}

static struct reach find_reach(struct callees *callees, struct program *program, uint64_t entry)
{
	struct reach reach = {0};
	AUTO_VEC u64_vec starts = {0};
	vec_push(&starts, entry);
	for (size_t steps = 0; starts.len && steps < MAX_ANALYSED_INSTRUCTIONS; steps++) {
		uint64_t address = vec_pop(&starts);
		struct instruction next;
		if (rows_find(&reach.code, address) != NO_ID)
			continue;
		if (!program_decode(program, address, &next)) {
			reach.is_open = true;
			continue;
		}
		rows_add(&reach.code, address, address + next.length, 0);
		if (flow_is_jump(next.flow) && next.via != NO_REGISTER)
			reach.is_open = true;
		else if (flow_is_jump(next.flow))
			vec_push(&starts, next.target);
		if (flow_goes_on(next.flow) &&
		    (next.flow != FLOW_CALL ||
		     callees_ask(callees, program, address, &next).returns != RETURNS_NEVER))
			vec_push(&starts, address + next.length);
	}
	reach.is_open |= starts.len > 0;
	return reach;
}

enum call_evidence callees_reach(struct callees *callees, struct program *program, uint64_t entry,
				 uint64_t address)
{
	struct code_symbol symbol;
	if (program_symbol(program, entry, &symbol) && symbol.has_size && address >= entry &&
	    address < symbol.end)
		return CALL_CERTAIN;
	if (address && program_import(program, entry).is_elsewhere)
		return CALL_UNLIKELY;
	uint32_t id = map_number(&callees->reach_ids, entry);
	if (id == callees->reaches.len)
		vec_push(&callees->reaches, find_reach(callees, program, entry));
	const struct reach *reach = &callees->reaches.data[id];
	return rows_find(&reach->code, address) != NO_ID ? CALL_CERTAIN
	       : reach->is_open				 ? CALL_POSSIBLE
							 : CALL_IMPOSSIBLE;
}
