#include "unwind/unwinder.h"

#include "base/bounds.h"
#include "unwind/dwarf/expression.h"

#define CACHE_BITS 14
/* It leaves room for inlined frames within the limit on a profile's stacks. */
#define MAX_UNWIND_DEPTH (MAX_STACK_DEPTH / 4)
/* A step towards lower addresses is a change of stack. Limiting those rules out loops. */
#define MAX_DESCENTS 64
/* A frame pointer further than this above the stack pointer is taken for some other value. */
#define MAX_POINTER_FRAME (1 << 20)
#define MAX_SEARCHED_FRAME 2048
/* The copy was written on another CPU, and each step waits for the one before. */
#define PREFETCH_BYTES 2048
#define KEEP_GOING END_UNKNOWN

struct cached_code {
	uint64_t address;
	uint32_t generation, site;
	struct rule rule;
};

void unwinder_init(struct unwinder *unwinder)
{
	*unwinder = (struct unwinder){.cache = xcalloc(1 << CACHE_BITS, sizeof *unwinder->cache)};
}

void unwinder_deinit(struct unwinder *unwinder)
{
	vec_deinit(&unwinder->sites);
	vec_deinit(&unwinder->places);
	free(unwinder->cache);
}

/* An address without code leaves an entry of generation 0, since code may yet be mapped there. */
static __attribute__((noinline)) void fill(struct cached_code *entry, uint64_t address,
					   const struct code_map *map)
{
	struct code code = {.rule.kind = RULE_NONE};
	bool is_mapped = map->find(map->context, address, &code);
	*entry = (struct cached_code){address, is_mapped ? map->generation : 0, code.site, code.rule};
}

static inline const struct cached_code *find_code(struct unwinder *unwinder, uint64_t address,
						  const struct code_map *map)
{
	uint64_t hash = (address + ((uint64_t)map->generation << 20)) * 0x9e3779b97f4a7c15;
	struct cached_code *entry = &unwinder->cache[hash >> (64 - CACHE_BITS)];
	if (__builtin_expect(entry->address != address || entry->generation != map->generation, 0))
		fill(entry, address, map);
	return entry;
}

uint32_t unwinder_site(struct unwinder *unwinder, uint64_t address, const struct code_map *map)
{
	return find_code(unwinder, address, map)->site;
}

static inline enum stack_end counted(struct unwinder *unwinder, enum unwind_method method, enum stack_end end)
{
	unwinder->frames_by[method] += end == KEEP_GOING;
	return end;
}

static enum stack_end end_for(const struct unwinder *unwinder, enum outcome outcome)
{
	if (outcome == OUTCOME_INVALID)
		return END_BAD_RULE;
	return stack_memory_missed_hole(&unwinder->machine.memory) ? END_UNREADABLE : END_COPY_EXHAUSTED;
}

static inline void add_frame(struct unwinder *unwinder, const struct cached_code *code, uint64_t pc,
			     struct frame_place place, bool is_stopped)
{
	unwinder->rule = code->rule;
	unwinder->is_stopped = is_stopped;
	unwinder->machine.pc = pc;
	unwinder->machine.sp = place.sp;
	vec_push(&unwinder->places, place);
	size_t index = vec_push(&unwinder->sites, code->site);
	if (!place.return_slot)
		unwinder->last_break = index;
}

/* Makes the caller the outermost frame, unless it cannot be one. Each step calls this before it changes
 * anything, so that a failed step can be tried again. */
static inline __attribute__((always_inline)) enum stack_end
enter_caller(struct unwinder *unwinder, uint64_t pc, struct frame_place place, bool is_stopped,
	     const struct code_map *map)
{
	pc &= unwinder->machine.cpu->code_address_mask;
	const struct cached_code *code = find_code(unwinder, is_stopped ? pc : pc - 1, map);
	if (!code->generation)
		return END_NO_MAPPING;
	if (__builtin_expect(unwinder->needed, 0) && !code->rule.is_trampoline &&
	    map->analyst.check_call(map->analyst.context, code->site, vec_last(&unwinder->sites)) <
		    unwinder->needed)
		return END_NO_RULE;
	if (__builtin_expect(place.sp <= unwinder->machine.sp, 0)) {
		/* A function may be stopped with its return address in a register. */
		if ((place.sp == unwinder->machine.sp && !unwinder->is_stopped) || !unwinder->descents_left)
			return END_NO_PROGRESS;
		unwinder->descents_left--;
		unwinder->last_break = unwinder->sites.len;
	}
	add_frame(unwinder, code, pc, place, is_stopped);
	return KEEP_GOING;
}

static inline enum stack_end step_by_offsets(struct unwinder *unwinder, const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	const struct rule rule = unwinder->rule;
	uint64_t sp = machine->sp, cfa = sp, pc;
	if (rule.cfa_register != machine->cpu->stack_pointer) {
		enum outcome outcome = machine_register(machine, rule.cfa_register, &cfa);
		if (outcome != OUTCOME_OK)
			return end_for(unwinder, outcome);
	}
	cfa += (uint64_t)rule.cfa_offset;
	int64_t word = machine->memory.word_size;
	uint64_t return_slot = cfa + (uint64_t)(rule.return_slot * word);
	if (__builtin_expect(!rule.return_slot, 0)) {
		/* A call overwrites the link register. */
		if (!unwinder->is_stopped ||
		    machine_register(machine, machine->cpu->return_address, &pc) != OUTCOME_OK)
			return END_BAD_RULE;
	} else if (!stack_memory_read(&machine->memory, return_slot, &pc)) {
		return end_for(unwinder, OUTCOME_UNREADABLE);
	}
	stack_memory_prefetch(&machine->memory, cfa + PREFETCH_BYTES);
	struct frame_place place = {cfa, rule.return_slot ? return_slot : 0};
	enum stack_end end = enter_caller(unwinder, pc, place, false, map);
	if (end != KEEP_GOING)
		return end;

	/* In an epilogue, the tables still point to the slots of registers that were popped. */
	uint64_t lowest = cfa > sp ? sp : 0;
	for (size_t i = 0; i < machine->cpu->preserved_count; i++) {
		uint64_t slot = return_slot + (uint64_t)(rule.saved[i] * word);
		bool is_saved = (rule.saved[i] != 0) & (slot >= lowest); /* without a branch */
		machine->saved_at[i] = is_saved ? slot : machine->saved_at[i];
	}
	return KEEP_GOING;
}

static enum stack_end step_by_expressions(struct unwinder *unwinder, const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	const struct full_rule *rule = unwinder->rule.full;
	const struct place *return_address = &rule->registers[rule->return_column];
	uint64_t cfa, pc;
	enum outcome outcome = expression_cfa(&rule->cfa, machine, &cfa);
	if (outcome == OUTCOME_OK)
		outcome = expression_register(return_address, machine, cfa, &pc);
	if (outcome != OUTCOME_OK)
		return end_for(unwinder, outcome);

	struct machine callee = *machine;
	bool has_slot = return_address->kind == PLACE_AT_OFFSET && !rule->is_signal_frame;
	struct frame_place place = {cfa, has_slot ? cfa + return_address->offset : 0};
	enum stack_end end = enter_caller(unwinder, pc, place, rule->is_signal_frame, map);
	if (end != KEEP_GOING)
		return end;
	for (uint64_t left = rule->described & ~(UINT64_C(1) << machine->cpu->program_counter); left;
	     left &= left - 1) {
		unsigned number = (unsigned)__builtin_ctzll(left);
		uint64_t value;
		if (expression_register(&rule->registers[number], &callee, cfa, &value) == OUTCOME_OK)
			machine_set_register(machine, number, value);
		else if (callee.memory.missed >= callee.sp) /* else it was popped, and is as it should be */
			machine_forget_register(machine, number);
	}
	machine->memory = callee.memory;
	return KEEP_GOING;
}

/* A frame record that can lie anywhere in its frame does not tell where the caller's frame begins. If the
 * caller's rule needs that, it follows from where the caller's own record lies. */
static enum stack_end find_stack_pointer(struct unwinder *unwinder)
{
	struct machine *machine = &unwinder->machine;
	const struct rule *rule = &unwinder->rule;
	if (rule->kind != RULE_OFFSETS || rule->cfa_register != machine->cpu->stack_pointer)
		return KEEP_GOING;
	uint64_t record;
	if (rule->saved[0] != -1 ||
	    machine_register(machine, machine->cpu->preserved[0], &record) != OUTCOME_OK)
		return END_NO_RULE;
	uint64_t sp = record - (uint64_t)((rule->return_slot - INT64_C(1)) * machine->cpu->word_size +
					  rule->cfa_offset);
	if (sp - machine->sp > MAX_POINTER_FRAME)
		return END_NO_RULE;
	machine->sp = vec_last(&unwinder->places).sp = sp;
	return KEEP_GOING;
}

/* The frame pointer holds the address of the caller's, and the return address lies above that. */
static enum stack_end step_by_pointer(struct unwinder *unwinder, enum stack_end failure,
				      const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	bool changes_stack = unwinder->rule.kind == RULE_OTHER_STACK;
	uint64_t word = machine->cpu->word_size, frame, pc;
	enum outcome outcome = machine_register(machine, machine->cpu->preserved[0], &frame);
	if (outcome != OUTCOME_OK)
		return outcome == OUTCOME_INVALID ? failure : end_for(unwinder, outcome);
	if (!frame || frame % word || (!changes_stack && frame - machine->sp > MAX_POINTER_FRAME))
		return failure;
	if (!stack_memory_read(&machine->memory, frame + word, &pc))
		return changes_stack ? END_UNREADABLE : end_for(unwinder, OUTCOME_UNREADABLE);
	if (enter_caller(unwinder, pc, (struct frame_place){frame + 2 * word, frame + word}, false, map) !=
	    KEEP_GOING)
		return failure;
	machine->known &= UINT64_C(1) << VECTOR_LENGTH_REGISTER;
	memset(machine->saved_at, 0, sizeof machine->saved_at);
	machine->saved_at[0] = frame;
	return machine->cpu->places_frame_record_freely ? find_stack_pointer(unwinder) : KEEP_GOING;
}

/* Until Go 1.21, runtime.systemstack kept no frame. The return address into its caller lies somewhere under
 * that caller's frame pointer, and is the one that follows such a call in a frame of just that size. */
static enum stack_end step_under_pointer(struct unwinder *unwinder, const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	uint64_t word = machine->cpu->word_size, frame, pc;
	if (machine_register(machine, machine->cpu->preserved[0], &frame) != OUTCOME_OK || !frame)
		return END_NO_RULE;
	for (uint64_t sp = frame; frame - sp < MAX_SEARCHED_FRAME; sp -= word) {
		if (!stack_memory_read(&machine->memory, sp - word, &pc))
			return END_UNREADABLE;
		const struct rule *rule = &find_code(unwinder, pc - 1, map)->rule;
		if (rule->calls_other_stack && sp + (uint64_t)rule->cfa_offset == frame + 2 * word) {
			return enter_caller(unwinder, pc, (struct frame_place){sp, sp - word}, false, map);
		}
	}
	return END_NO_RULE;
}

static enum stack_end step_by_runtime(struct unwinder *unwinder, const struct code_map *map)
{
	struct machine *machine = &unwinder->machine;
	struct runtime_step step = {
		.machine = machine, .is_stopped = unwinder->is_stopped, .site = vec_last(&unwinder->sites)};
	enum step_result result = map->step(map->context, &step);
	vec_last(&unwinder->sites) = step.site;
	if (result == STEP_DECLINED)
		return counted(unwinder, BY_POINTER, step_by_pointer(unwinder, END_NO_RULE, map));
	if (result != STEP_TAKEN)
		return result == STEP_FAILED ? END_NO_RULE : end_for(unwinder, OUTCOME_UNREADABLE);
	enum stack_end end =
		enter_caller(unwinder, step.pc, (struct frame_place){step.sp, step.return_slot}, false, map);
	if (end != KEEP_GOING)
		return end;
	if (step.frame_pointer_slot)
		machine->saved_at[0] = step.frame_pointer_slot;
	return counted(unwinder, BY_RULE, KEEP_GOING);
}

static bool is_new_thread(struct machine *machine)
{
	uint64_t result;
	return machine_register(machine, machine->cpu->result, &result) == OUTCOME_OK && result == 0;
}

static bool wants_more_memory(enum stack_end end)
{
	return end == END_COPY_EXHAUSTED || end == END_UNREADABLE;
}

/* A rule that was derived is followed only to a call that can have led here. */
static enum stack_end step_by_derived(struct unwinder *unwinder, struct rule derived,
				      const struct code_map *map)
{
	struct rule given = unwinder->rule;
	unwinder->rule = derived;
	unwinder->needed = CALL_POSSIBLE;
	enum stack_end end = derived.kind == RULE_OFFSETS ? step_by_offsets(unwinder, map)
							  : step_by_expressions(unwinder, map);
	unwinder->needed = CALL_IMPOSSIBLE;
	if (end != KEEP_GOING) {
		unwinder->rule = given;
		unwinder->obstacle = end == END_BAD_RULE ? OBSTACLE_NO_REGISTER : OBSTACLE_NOT_CALLED;
	}
	return counted(unwinder, derived.is_derived ? BY_INSTRUCTIONS : BY_RULE, end);
}

static struct derivation derive(struct unwinder *unwinder, bool has_failed_tables, const struct code_map *map)
{
	struct derivation_request request = {unwinder->machine.cpu, vec_last(&unwinder->sites),
					     !unwinder->is_stopped, has_failed_tables};
	return map->analyst.derive(map->analyst.context, request);
}

static enum stack_end step_by_instructions(struct unwinder *unwinder, const struct code_map *map)
{
	struct derivation derivation = derive(unwinder, false, map);
	unwinder->obstacle = derivation.rule.obstacle;
	enum stack_end end = derivation.rule.kind == RULE_NONE
				     ? END_NO_RULE
				     : step_by_derived(unwinder, derivation.rule, map);
	if (end == KEEP_GOING || wants_more_memory(end))
		return end;
	unwinder->needed = derivation.trusts_frame_pointer ? CALL_IMPOSSIBLE : CALL_CERTAIN;
	end = step_by_pointer(unwinder, END_NO_RULE, map);
	unwinder->needed = CALL_IMPOSSIBLE;
	return counted(unwinder, BY_POINTER, end);
}

/* Hand-written tables often overlook a push, or a routine that is called within the function. And of a thread
 * that sleeps, /proc gives only the stack pointer and the pc, while the tables may need the frame pointer. */
static __attribute__((noinline)) enum stack_end
step_past_tables(struct unwinder *unwinder, enum stack_end failure, const struct code_map *map)
{
	if (failure != END_NO_MAPPING && failure != END_BAD_RULE)
		return failure;
	struct derivation derivation = derive(unwinder, true, map);
	enum stack_end end =
		derivation.rule.kind == RULE_NONE ? failure : step_by_derived(unwinder, derivation.rule, map);
	return end == KEEP_GOING ? end : failure;
}

/* clang-format off */
static __attribute__((noinline)) enum stack_end step_unusually(struct unwinder *unwinder,
							       const struct code_map *map)
{
	switch (unwinder->rule.kind) {
	case RULE_EXPRESSIONS:      return counted(unwinder, BY_EXPRESSION, step_by_expressions(unwinder, map));
	case RULE_RUNTIME:          return step_by_runtime(unwinder, map);
	case RULE_NONE:             return step_by_instructions(unwinder, map);
	case RULE_OUTERMOST:        return END_COMPLETE;
	case RULE_OTHER_STACK:      return counted(unwinder, BY_POINTER, step_by_pointer(unwinder, END_NO_RULE, map));
	case RULE_OTHER_STACK_BARE: return counted(unwinder, BY_POINTER, step_under_pointer(unwinder, map));
	case RULE_AFTER_CLONE:
		if (is_new_thread(&unwinder->machine))
			return END_COMPLETE;
		return counted(unwinder, BY_RULE, step_by_offsets(unwinder, map));
	default:                    return counted(unwinder, BY_POINTER, step_by_pointer(unwinder, END_NO_BINARY, map));
	}
}
/* clang-format on */

static enum stack_end climb(struct unwinder *unwinder, const struct code_map *map)
{
	while (unwinder->sites.len < MAX_UNWIND_DEPTH) {
		enum stack_end end = __builtin_expect(unwinder->rule.kind == RULE_OFFSETS, 1)
					     ? counted(unwinder, BY_RULE, step_by_offsets(unwinder, map))
					     : step_unusually(unwinder, map);
		if (__builtin_expect(end != KEEP_GOING, 0) && unwinder->rule.kind == RULE_OFFSETS)
			end = step_past_tables(unwinder, end, map);
		if (end != KEEP_GOING)
			return end;
	}
	return END_DEPTH_LIMIT;
}

enum stack_end unwind(struct unwinder *unwinder, const struct cpu *cpu, const struct snapshot *snapshot,
		      const struct code_map *map)
{
	machine_init(&unwinder->machine, cpu, snapshot);
	unwinder->sites.len = unwinder->places.len = 0;
	unwinder->obstacle = OBSTACLE_NONE;
	unwinder->descents_left = MAX_DESCENTS;
	const struct cached_code *code = find_code(unwinder, snapshot->pc, map);
	bool is_mapped = code->generation;
	add_frame(unwinder, code, snapshot->pc, (struct frame_place){.sp = unwinder->machine.sp}, true);
	enum stack_end end = climb(unwinder, map);
	return end == END_NO_RULE && !is_mapped && unwinder->sites.len == 1 ? END_NO_MAPPING : end;
}

enum stack_end unwind_further(struct unwinder *unwinder, struct memory_source memory,
			      const struct code_map *map)
{
	unwinder->machine.memory.beyond = memory;
	return climb(unwinder, map);
}

uint64_t unwinder_other_stack(const struct unwinder *unwinder)
{
	bool changes_stack =
		unwinder->rule.kind == RULE_OTHER_STACK || unwinder->rule.kind == RULE_OTHER_STACK_BARE;
	return changes_stack ? unwinder->machine.memory.missed : 0;
}
