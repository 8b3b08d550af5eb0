#include "unwind/unwinder.h"

#include "base/bounds.h"
#include "unwind/steps/unusual.h"

/* It leaves room for inlined frames within the limit on a profile's stacks. */
#define MAX_UNWIND_DEPTH (MAX_STACK_DEPTH / 4)
/* No frame is larger. */
#define FAR_BYTES (16 << 20)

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

uint32_t unwinder_site(struct unwinder *unwinder, uint64_t address, const struct code_map *map)
{
	return find_code(unwinder, address, map)->site;
}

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
	unwinder->goroutine = snapshot->goroutine;
	unwinder->callback_cfa = 0;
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
	uint64_t missed = unwinder->machine.memory.missed;
	return changes_stack || missed - unwinder->machine.sp + FAR_BYTES > 2 * (uint64_t)FAR_BYTES ? missed
												    : 0;
}
