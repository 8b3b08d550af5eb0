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
	vec_deinit(&unwinder->bases);
	free(unwinder->cache);
}

uint32_t unwinder_site(struct unwinder *unwinder, uint64_t address, const struct code_map *map)
{
	return find_code(unwinder, address, map)->site;
}

static inline enum stack_end step(struct unwinder *unwinder, const struct code_map *map)
{
	enum stack_end end;
	if (__builtin_expect(unwinder->rule.kind == RULE_OFFSETS, 1)) {
		if (__builtin_expect((end = step_by_offsets(unwinder, map)) == KEEP_GOING, 1))
			return counted(unwinder, BY_RULE, end);
		end = step_past_tables(unwinder, end, map);
	} else {
		end = step_unusually(unwinder, map);
	}
	if (unwinder->rule.kind != RULE_OUTERMOST || end == KEEP_GOING)
		unwinder->first_plain = unwinder->sites.len - (end == KEEP_GOING);
	return end;
}

/* Only the first `*known` frames of the trail can be met. It is left at how many of them were taken. */
static enum stack_end climb(struct unwinder *unwinder, const struct code_map *map, struct trail *trail,
			    size_t *known)
{
	enum stack_end end = KEEP_GOING;
	for (size_t count = *known; end == KEEP_GOING;) {
		if (count && trail_is_met(trail, unwinder, &count)) {
			if (unwinder->sites.len + count < MAX_UNWIND_DEPTH &&
			    trail_follow(trail, count, unwinder)) {
				*known = count;
				return END_COMPLETE;
			}
			count = 0;
		}
		end = unwinder->sites.len < MAX_UNWIND_DEPTH ? step(unwinder, map) : END_DEPTH_LIMIT;
	}
	*known = 0;
	return end;
}

enum stack_end unwind(struct unwinder *unwinder, const struct cpu *cpu, const struct snapshot *snapshot,
		      const struct code_map *map)
{
	return unwind_along(unwinder, cpu, snapshot, map, NULL);
}

enum stack_end unwind_along(struct unwinder *unwinder, const struct cpu *cpu, const struct snapshot *snapshot,
			    const struct code_map *map, struct trail *trail)
{
	machine_init(&unwinder->machine, cpu, snapshot);
	unwinder->sites.len = unwinder->places.len = unwinder->bases.len = unwinder->first_plain = 0;
	unwinder->obstacle = OBSTACLE_NONE;
	unwinder->goroutine = snapshot->goroutine;
	unwinder->callback_cfa = 0;
	unwinder->descents_left = MAX_DESCENTS;
	/* A system call may be the last instruction of its function, as sigreturn is. */
	uint64_t pc = snapshot->pc - (cpu->system_call_length ? cpu->system_call_length(snapshot) : 0);
	unwinder->machine.pc = pc;
	const struct cached_code *code = find_code(unwinder, pc, map);
	bool is_mapped = code->generation;
	add_frame(unwinder, code, pc, (struct frame_place){.sp = unwinder->machine.sp}, true);
	size_t known = trail ? trail_check(trail, map->generation, unwinder->machine.memory) : 0;
	enum stack_end end = climb(unwinder, map, trail, &known);
	if (trail && end == END_COMPLETE)
		trail_update(trail, known, map->generation, unwinder);
	return end == END_NO_RULE && !is_mapped && unwinder->sites.len == 1 ? END_NO_MAPPING : end;
}

enum stack_end unwind_further(struct unwinder *unwinder, struct memory_source memory,
			      const struct code_map *map)
{
	unwinder->machine.memory.beyond = memory;
	return climb(unwinder, map, NULL, &(size_t){0});
}

uint64_t unwinder_other_stack(const struct unwinder *unwinder)
{
	bool changes_stack =
		unwinder->rule.kind == RULE_OTHER_STACK || unwinder->rule.kind == RULE_OTHER_STACK_BARE;
	uint64_t missed = unwinder->machine.memory.missed;
	return changes_stack || missed - unwinder->machine.sp + FAR_BYTES > 2 * (uint64_t)FAR_BYTES ? missed
												    : 0;
}
