/* One step from a frame to its caller: the common kind, which is inlined, and what all kinds share. */
#pragma once

#include "unwind/steps/state.h"

#define CACHE_BITS 14
/* A step towards lower addresses is a change of stack. Limiting those rules out loops. */
#define MAX_DESCENTS 64
/* The copy was written on another CPU, and each step waits for the one before. */
#define PREFETCH_BYTES 2048
#define KEEP_GOING END_UNKNOWN

struct cached_code {
	uint64_t address;
	uint32_t generation, site;
	struct rule rule;
};

void fill_cached_code(struct cached_code *entry, uint64_t address, const struct code_map *map);

static inline const struct cached_code *find_code(struct unwinder *unwinder, uint64_t address,
						  const struct code_map *map)
{
	uint64_t hash = (address + ((uint64_t)map->generation << 20)) * 0x9e3779b97f4a7c15;
	struct cached_code *entry = &unwinder->cache[hash >> (64 - CACHE_BITS)];
	if (__builtin_expect(entry->address != address || entry->generation != map->generation, 0))
		fill_cached_code(entry, address, map);
	return entry;
}

static inline enum stack_end counted(struct unwinder *unwinder, enum unwind_method method, enum stack_end end)
{
	unwinder->frames_by[method] += end == KEEP_GOING;
	return end;
}

static inline enum stack_end end_for(const struct unwinder *unwinder, enum outcome outcome)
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
		vec_push(&unwinder->bases,
			 (struct base_read){cfa, machine_saved_at(machine, rule.cfa_register),
					    (uint32_t)unwinder->sites.len - 1, rule.cfa_register});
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
	/* In an epilogue, the tables still point to the slots of registers that were popped. */
	uint64_t lowest = unwinder->is_stopped && cfa > sp ? sp : 0;
	struct frame_place place = {cfa, rule.return_slot ? return_slot : 0};
	enum stack_end end = enter_caller(unwinder, pc, place, false, map);
	if (end != KEEP_GOING)
		return end;

	for (size_t i = 0; i < machine->cpu->preserved_count; i++) {
		uint64_t slot = return_slot + (uint64_t)(rule.saved[i] * word);
		bool is_saved = (rule.saved[i] != 0) & (slot >= lowest); /* without a branch */
		machine->saved_at[i] = is_saved ? slot : machine->saved_at[i];
	}
	return KEEP_GOING;
}

enum stack_end step_by_expressions(struct unwinder *unwinder, const struct code_map *map);
