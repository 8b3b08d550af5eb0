#include "unwind/flow/state.h"

/* It fits both offsets of an origin. */
#define MAX_LOAD_OFFSET (1 << 25)

static const struct value unknown;

static struct value value_of(enum origin_kind kind, unsigned reg, int64_t first)
{
	return (struct value){.origin = {{.kind = kind, .reg = reg, .first = first}}};
}

struct value value_source(struct value value)
{
	union origin origin = value.origin;
	if (origin.kind == ORIGIN_MEMORY)
		return value_plus(value_of(ORIGIN_REGISTER, origin.reg, 0), origin.first);
	if (origin.kind == ORIGIN_INDIRECT)
		return value_plus(value_of(ORIGIN_MEMORY, origin.reg, origin.first), origin.second);
	return unknown;
}

void state_init(struct state *state)
{
	for (unsigned reg = 0; reg < SNAPSHOT_REGISTERS; reg++)
		state->registers[reg] = value_of(ORIGIN_REGISTER, reg, 0);
	state->highest_sp = unknown;
	state->slot_count = 0;
}

static const struct slot *find_slot(const struct state *state, struct value address)
{
	for (size_t i = 0; i < state->slot_count; i++)
		if (same_value(state->slots[i].address, address))
			return &state->slots[i];
	return NULL;
}

struct value state_load(const struct state *state, struct value address)
{
	const struct slot *slot = find_slot(state, address);
	if (slot)
		return slot->content;
	if (address.offset < -MAX_LOAD_OFFSET || address.offset > MAX_LOAD_OFFSET)
		return unknown;
	if (address.origin.kind == ORIGIN_REGISTER)
		return value_of(ORIGIN_MEMORY, address.origin.reg, address.offset);
	if (address.origin.kind != ORIGIN_MEMORY)
		return unknown;
	struct value word = value_of(ORIGIN_INDIRECT, address.origin.reg, address.origin.first);
	word.origin.second = address.offset;
	return word;
}

/* Forgets the slots that start in the `size` bytes at `start`. True if there were any. */
static bool drop_slots(struct state *state, struct value start, uint64_t size)
{
	size_t kept = 0, count = state->slot_count;
	for (size_t i = 0; i < count; i++) {
		struct value address = state->slots[i].address;
		if (!same_origin(address, start) || (uint64_t)address.offset - (uint64_t)start.offset >= size)
			state->slots[kept++] = state->slots[i];
	}
	state->slot_count = kept;
	return kept < count;
}

static bool is_from_register(struct value value, unsigned reg)
{
	return value.origin.kind == ORIGIN_REGISTER && value.origin.reg == reg;
}

/* Only what was there at the start can be the caller's. Stores through other pointers are taken to leave the
 * saved registers alone, as they must in a program that works. */
static bool is_worth_a_slot(const struct state *state, const struct cpu *cpu, struct slot slot)
{
	if (slot.content.origin.kind < ORIGIN_REGISTER || slot.content.origin.kind > ORIGIN_INDIRECT)
		return false;
	bool may_be_new_stack = slot.address.origin.kind == ORIGIN_RESULT &&
				is_from_register(slot.content, cpu->stack_pointer);
	return may_be_new_stack || same_origin(slot.address, state->registers[cpu->stack_pointer]) ||
	       is_from_register(slot.address, cpu->stack_pointer) ||
	       is_from_register(slot.address, cpu->preserved[0]);
}

static bool store(struct state *state, const struct cpu *cpu, struct slot slot)
{
	bool has_dropped = drop_slots(state, value_plus(slot.address, 1 - cpu->word_size), cpu->word_size);
	if (!is_worth_a_slot(state, cpu, slot))
		return has_dropped;
	state->slot_count -= state->slot_count == MAX_SLOTS; /* a prologue's are the oldest */
	state->slots[state->slot_count++] = slot;
	return true;
}

static struct value read_register(const struct state *state, uint8_t reg)
{
	return reg == NO_REGISTER ? unknown : state->registers[reg];
}

static struct value compute(const struct state *state, const struct effect *effect, struct value base)
{
	if (effect->kind == EFFECT_COPY)
		return base;
	if (effect->kind == EFFECT_LOAD)
		return state_load(state, base);
	struct value other = read_register(state, effect->other);
	if (other.origin.kind != ORIGIN_ZERO)
		return unknown;
	return value_plus(base,
			  effect->kind == EFFECT_ADD ? other.offset : (int64_t) - (uint64_t)other.offset);
}

static bool is_above(struct value a, struct value b)
{
	return same_origin(a, b) && a.offset > b.offset;
}

static void move_stack_pointer(struct state *state, struct value old, struct value new)
{
	if (!is_above(new, old))
		return;
	drop_slots(state, old, (uint64_t) new.offset - (uint64_t)old.offset);
	if (!is_above(state->highest_sp, new) && new.origin.kind != ORIGIN_RESULT)
		state->highest_sp = new;
}

static uint64_t apply_effect(struct state *state, const struct cpu *cpu, const struct effect *effect,
			     uint32_t number)
{
	struct value base =
		effect->base == NO_REGISTER ? value_of(ORIGIN_ZERO, 0, 0) : state->registers[effect->base];
	base = value_plus(base, effect->offset);
	if (effect->kind == EFFECT_COMPARE)
		return 0;
	if (effect->kind == EFFECT_STORE)
		return store(state, cpu, (struct slot){base, read_register(state, effect->reg)})
			       ? CHANGED_SLOTS
			       : 0;

	struct value old = state->registers[effect->reg], result = compute(state, effect, base);
	if (!result.origin.kind && effect->kind != EFFECT_COPY)
		result = value_of(ORIGIN_RESULT, effect->reg, number);
	if (effect->reg == cpu->stack_pointer)
		move_stack_pointer(state, old, result);
	state->registers[effect->reg] = result;
	return UINT64_C(1) << effect->reg;
}

uint64_t state_apply(struct state *state, const struct cpu *cpu, const struct instruction *instruction,
		     uint32_t number)
{
	uint64_t changed = 0, overwritten = instruction->overwritten;
	for (size_t i = 0; i < instruction->effect_count; i++)
		changed |= apply_effect(state, cpu, &instruction->effects[i], number);
	/* Assembly keeps its old stack pointer in scratch registers across calls of its own routines. Code
	 * that cannot count on that does not read them again, so they may as well stay. */
	if (instruction->flow == FLOW_CALL)
		overwritten |= UINT64_C(1) << cpu->result | UINT64_C(1) << cpu->return_address;
	for (uint64_t left = overwritten; left; left &= left - 1) {
		unsigned reg = (unsigned)__builtin_ctzll(left);
		state->registers[reg] = value_of(ORIGIN_RESULT, reg, number);
	}
	return changed | overwritten;
}

bool state_meet(struct state *state, const struct state *other)
{
	bool has_changed = false;
	for (unsigned reg = 0; reg < SNAPSHOT_REGISTERS; reg++) {
		if (state->registers[reg].origin.kind &&
		    !same_value(state->registers[reg], other->registers[reg])) {
			state->registers[reg] = unknown;
			has_changed = true;
		}
	}
	size_t kept = 0, count = state->slot_count;
	for (size_t i = 0; i < count; i++)
		if (same_value(state->slots[i].content, state_load(other, state->slots[i].address)))
			state->slots[kept++] = state->slots[i];
	state->slot_count = kept;
	return has_changed || kept < count;
}
