#include "unwind/steps/trail.h"

/* Fewer are unwound as fast as they are kept. */
#define FEWEST_FRAMES 48
#define PREFETCHED_FRAMES 12

void trail_deinit(struct trail *trail)
{
	vec_deinit(&trail->frames);
	vec_deinit(&trail->bases);
}

static inline bool holds(struct stack_memory *memory, uint64_t address, uint64_t expected)
{
	uint64_t word;
	return stack_memory_read(memory, address, &word) && word == expected;
}

size_t trail_check(const struct trail *trail, uint32_t generation, struct stack_memory memory)
{
	const struct trail_frame *frames = trail->frames.data;
	size_t len = trail->generation == generation ? trail->frames.len : 0, count = 0;
	/* The word that leads to a frame lies in the next one inward. */
	while (count < len &&
	       (!count || holds(&memory, frames[count - 1].place.return_slot, frames[count - 1].pc))) {
		if (count + PREFETCHED_FRAMES < len)
			stack_memory_prefetch(&memory, frames[count + PREFETCHED_FRAMES].place.return_slot);
		count++;
	}
	vec_foreach (base, &trail->bases)
		if (count && base->slot >= frames[count - 1].place.sp &&
		    !holds(&memory, base->slot, base->value))
			count = PARTITION_POINT(i, count, frames[i].place.sp > base->slot);
	return count;
}

/* Those that no frame of the trail has saved come from the new frames. */
static bool has_same_bases(struct trail *trail, size_t count, struct machine *machine)
{
	vec_foreach (base, &trail->bases) {
		uint64_t value;
		if (base->frame >= count || base->slot >= machine->sp)
			continue;
		if (machine_register(machine, base->number, &value) != OUTCOME_OK || value != base->value)
			return false;
		base->slot = machine_saved_at(machine, base->number);
	}
	return true;
}

bool trail_follow(struct trail *trail, size_t count, struct unwinder *unwinder)
{
	if (!has_same_bases(trail, count, &unwinder->machine)) {
		trail->frames.len = trail->bases.len = 0;
		return false;
	}
	vec_reserve(&unwinder->sites, count);
	vec_reserve(&unwinder->places, count);
	size_t len = unwinder->sites.len;
	for (size_t i = count - 1; i--; len++) {
		unwinder->sites.data[len] = trail->frames.data[i].site;
		unwinder->places.data[len] = trail->frames.data[i].place;
	}
	unwinder->sites.len = unwinder->places.len = len;
	unwinder->frames_by[BY_RULE] += count - 1;
	return true;
}

void trail_update(struct trail *trail, size_t kept, uint32_t generation, struct unwinder *unwinder)
{
	/* The first frame has registers of its own, and may have saved others under its stack pointer. */
	size_t len = unwinder->sites.len, first = unwinder->first_plain > unwinder->last_break
							  ? unwinder->first_plain
							  : unwinder->last_break + 1;
	if (!kept && len < first + FEWEST_FRAMES)
		return;
	trail->generation = generation;
	while (trail->bases.len && vec_last(&trail->bases).frame >= kept)
		trail->bases.len--;
	for (size_t i = unwinder->bases.len; i--;) {
		struct base_read base = unwinder->bases.data[i];
		if (base.frame < first)
			break;
		base.frame = (uint32_t)(len - 1 - base.frame);
		vec_push(&trail->bases, base);
	}
	/* The frame where they met may have been reached by another slot. */
	trail->frames.len = kept ? kept - 1 : 0;
	for (size_t i = len - trail->frames.len; i-- > first || trail->frames.len < kept;) {
		struct trail_frame frame = {unwinder->places.data[i], .site = unwinder->sites.data[i]};
		stack_memory_read(&unwinder->machine.memory, frame.place.return_slot, &frame.pc);
		vec_push(&trail->frames, frame);
	}
}
