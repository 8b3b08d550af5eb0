#include "runtimes/common/way_out.h"

#define WORD 8
#define MOST_STORES 8
#define MOST_BRANCHES_OPEN 48
#define LONGEST_INSTRUCTION 16

struct store {
	struct traced_value address, value;
};

struct path {
	uint64_t pc;
	struct traced_value registers[SNAPSHOT_REGISTERS];
	struct store stores[MOST_STORES];
	size_t store_count;
};

struct search {
	const struct cpu *cpu;
	struct way_request request;
	struct path path;
	VEC(struct path) open; /* the branches that were not taken */
	struct map visited;
	struct way_out best;
};

void ways_out_deinit(struct ways_out *ways)
{
	vec_deinit(&ways->all);
	map_deinit(&ways->by_pc);
}

static struct traced_value sum(const struct path *path, uint8_t base, int64_t offset)
{
	struct traced_value value =
		base < SNAPSHOT_REGISTERS ? path->registers[base] : (struct traced_value){0};
	if (value.kind == VALUE_AT && offset)
		value.kind = VALUE_UNKNOWN;
	value.offset = (int64_t)((uint64_t)value.offset + (uint64_t)offset);
	return value;
}

static struct traced_value load(const struct path *path, struct traced_value address)
{
	for (size_t i = path->store_count; i--;)
		if (address.kind == VALUE_IS && path->stores[i].address.base == address.base &&
		    path->stores[i].address.offset == address.offset)
			return path->stores[i].value;
	address.kind = address.kind == VALUE_IS ? VALUE_AT : VALUE_UNKNOWN;
	return address;
}

/* The first stores are those of a prologue, which are the ones that matter. */
static void apply(struct path *path, const struct effect *effect)
{
	struct traced_value operand = sum(path, effect->base, effect->offset);
	if (effect->kind == EFFECT_STORE) {
		if (operand.kind == VALUE_IS && path->store_count < MOST_STORES)
			path->stores[path->store_count++] =
				(struct store){operand, sum(path, effect->reg, 0)};
	} else if (effect->kind != EFFECT_COMPARE && effect->reg < SNAPSHOT_REGISTERS) {
		path->registers[effect->reg] = effect->kind == EFFECT_COPY   ? operand
					       : effect->kind == EFFECT_LOAD ? load(path, operand)
									     : (struct traced_value){0};
	}
}

static void execute(struct search *search, const struct instruction *instruction)
{
	struct path *path = &search->path;
	uint8_t frame_pointer = search->cpu->preserved[0];
	for (size_t i = 0; i < instruction->effect_count; i++) {
		const struct effect *effect = &instruction->effects[i];
		/* Code that restores all registers before it leaves its frame gets the frame pointer that it
		 * has now. */
		if (effect->kind == EFFECT_COPY && effect->reg == search->cpu->stack_pointer &&
		    effect->base == frame_pointer && path->registers[frame_pointer].kind == VALUE_AT)
			path->registers[frame_pointer] = (struct traced_value){VALUE_IS, frame_pointer, 0};
		apply(path, effect);
	}
	for (unsigned number = 0; number < SNAPSHOT_REGISTERS; number++)
		if (instruction->overwritten >> number & 1 ||
		    (instruction->flow == FLOW_CALL && number == search->cpu->return_address))
			path->registers[number].kind = VALUE_UNKNOWN;
	path->pc += instruction->length;
}

static struct way_out way_at(const struct search *search, enum way_end end, uint8_t via)
{
	const struct path *path = &search->path;
	return (struct way_out){end, sum(path, via, 0), sum(path, search->cpu->stack_pointer, 0),
				sum(path, search->cpu->preserved[0], 0)};
}

static struct way_out way_by_jump(const struct search *search, uint8_t via)
{
	const struct cpu *cpu = search->cpu;
	struct way_out way =
		way_at(search, WAY_JUMP, search->request.jump_returns ? via : cpu->return_address);
	if (search->request.jump_returns || cpu_has_link_register(cpu))
		return way;
	/* The return address may have been moved to make room for arguments, but the caller has not. */
	way.pc = load(&search->path, way.sp);
	way.sp = way.pc.kind == VALUE_AT ? (struct traced_value){VALUE_IS, way.pc.base, way.pc.offset}
					 : way.sp;
	way.sp.offset += WORD;
	return way;
}

/* The frame ends `size` bytes above where `base` points. */
static struct way_out way_by_frame(const struct search *search, uint8_t base, int64_t size)
{
	const struct path *path = &search->path;
	return (struct way_out){WAY_FRAME, load(path, sum(path, base, size - WORD)), sum(path, base, size),
				load(path, sum(path, base, size - 2 * WORD))};
}

static void offer(struct search *search, struct way_out way)
{
	bool is_known = way.pc.kind && way.sp.kind && way.frame_pointer.kind;
	if (is_known && (!search->best.end || way.end != WAY_JUMP))
		search->best = way;
}

/* False where the path ends. */
static bool follow(struct search *search, const struct instruction *instruction)
{
	const struct way_request *request = &search->request;
	bool stays = instruction->via == NO_REGISTER && instruction->target >= request->start &&
		     instruction->target < request->end;
	if (instruction->flow == FLOW_RETURN)
		offer(search, way_at(search, WAY_RETURN, instruction->via));
	else if (instruction->flow == FLOW_JUMP && !stays)
		offer(search, way_by_jump(search, instruction->via));
	if (!flow_is_jump(instruction->flow) || !stays || request->is_straight)
		return instruction->flow == FLOW_CALL ? !request->is_straight && !request->links_frames
						      : flow_goes_on(instruction->flow);

	uint32_t *visited = map_slot(&search->visited, search->path.pc);
	if (*visited != NO_ID)
		return false;
	*visited = true;
	if (instruction->flow == FLOW_JUMP) {
		search->path.pc = instruction->target;
	} else if (search->open.len < MOST_BRANCHES_OPEN) {
		vec_push(&search->open, search->path);
		vec_last(&search->open).pc = instruction->target;
	}
	return true;
}

static bool advance(struct search *search, struct target_memory *memory)
{
	uint64_t pc = search->path.pc;
	if (search->request.framed_at && pc == search->request.framed_at) {
		offer(search,
		      way_by_frame(search, search->cpu->stack_pointer, (int64_t)search->request.frame_bytes));
		return false;
	}
	char code[LONGEST_INSTRUCTION];
	struct instruction instruction;
	if (pc >= search->request.end || !memory_read(memory, pc, code, sizeof code) ||
	    !search->cpu->decode((struct str){code, sizeof code}, pc, &instruction))
		return false;
	execute(search, &instruction);
	uint8_t frame_pointer = search->cpu->preserved[0];
	const struct traced_value *frame = &search->path.registers[frame_pointer];
	if (search->request.links_frames && frame->kind == VALUE_IS &&
	    frame->base == search->cpu->stack_pointer) {
		offer(search, way_by_frame(search, frame_pointer, 2 * WORD));
		return false;
	}
	return follow(search, &instruction);
}

struct way_out ways_out_find(struct ways_out *ways, const struct cpu *cpu, struct target_memory *memory,
			     struct way_request request)
{
	uint32_t id = map_number(&ways->by_pc, request.pc);
	if (id < ways->all.len)
		return ways->all.data[id];
	struct search search = {.cpu = cpu, .request = request, .path.pc = request.pc};
	for (unsigned number = 0; number < SNAPSHOT_REGISTERS; number++)
		search.path.registers[number] = (struct traced_value){VALUE_IS, (uint8_t)number, 0};
	for (unsigned left = request.most_instructions; left; left--) {
		if (advance(&search, memory))
			continue;
		if (!search.open.len || (search.best.end && search.best.end != WAY_JUMP))
			break;
		search.path = vec_pop(&search.open);
	}
	vec_deinit(&search.open);
	map_deinit(&search.visited);
	vec_push(&ways->all, search.best);
	return search.best;
}

bool step_register(struct runtime_step *step, unsigned number, uint64_t *value)
{
	return machine_register(step->machine, number, value) == OUTCOME_OK;
}

/* `slot` is where the value was read, or 0. */
static enum step_result evaluate(struct runtime_step *step, struct traced_value value, uint64_t *result,
				 uint64_t *slot)
{
	const struct cpu *cpu = step->machine->cpu;
	bool is_kept =
		step->is_stopped || value.base == cpu->stack_pointer || value.base == cpu->preserved[0];
	*slot = 0;
	if (!is_kept || !step_register(step, value.base, result))
		return STEP_FAILED;
	*result += (uint64_t)value.offset;
	if (value.kind == VALUE_IS)
		return STEP_TAKEN;
	*slot = *result;
	return stack_memory_read(&step->machine->memory, *slot, result) ? STEP_TAKEN : STEP_UNREADABLE;
}

enum step_result way_out_take(const struct way_out *way, struct runtime_step *step)
{
	const struct traced_value *frame_pointer = &way->frame_pointer;
	bool is_untouched = frame_pointer->base == step->machine->cpu->preserved[0] && !frame_pointer->offset;
	if (!way->end || (frame_pointer->kind == VALUE_IS && !is_untouched))
		return STEP_FAILED;
	uint64_t unused;
	step->frame_pointer_slot = 0;
	enum step_result result = evaluate(step, way->sp, &step->sp, &unused);
	if (result == STEP_TAKEN)
		result = evaluate(step, way->pc, &step->pc, &step->return_slot);
	if (result == STEP_TAKEN && frame_pointer->kind == VALUE_AT)
		result = evaluate(step, *frame_pointer, &unused, &step->frame_pointer_slot);
	step->pc &= step->machine->cpu->code_address_mask;
	return result;
}

enum step_result step_over_frame(struct runtime_step *step, uint64_t top)
{
	step->sp = top;
	step->return_slot = top - WORD;
	step->frame_pointer_slot = top - 2 * WORD;
	if (!stack_memory_read(&step->machine->memory, step->return_slot, &step->pc))
		return STEP_UNREADABLE;
	step->pc &= step->machine->cpu->code_address_mask;
	return STEP_TAKEN;
}
