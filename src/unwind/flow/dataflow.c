#include "unwind/flow/dataflow.h"

#include "base/bounds.h"

#define MAX_STEPS (20 * (size_t)MAX_ANALYSED_INSTRUCTIONS)
#define MAX_BLOCKS (MAX_ANALYSED_INSTRUCTIONS / 4)

void dataflow_deinit(struct dataflow *dataflow)
{
	vec_deinit(&dataflow->blocks);
	vec_deinit(&dataflow->arrivals);
}

static int compare_addresses(const void *a, const void *b, void *context)
{
	const struct node *nodes = context;
	return COMPARE(nodes[*(const uint32_t *)a].address, nodes[*(const uint32_t *)b].address);
}

static bool start_blocks(struct dataflow *dataflow)
{
	struct flow_graph *graph = dataflow->graph;
	AUTO_VEC id_vec joins = {0};
	dataflow->arrivals.len = 0;
	vec_foreach (node, &graph->nodes) {
		size_t id = vec_push(&dataflow->arrivals, (struct arrival){NO_ID, .from = NO_ID});
		if (node->is_join)
			vec_push(&joins, (uint32_t)id);
	}
	if (joins.len > MAX_BLOCKS)
		return false;
	vec_sort(&joins, compare_addresses, graph->nodes.data);
	dataflow->blocks.len = 0;
	vec_resize(&dataflow->blocks, joins.len, 0);
	for (uint32_t i = 0; i < joins.len; i++) {
		struct block *block = &dataflow->blocks.data[i];
		block->node = joins.data[i];
		dataflow->arrivals.data[block->node].block = i;
		block->is_reached = block->is_stale = block->node == 0;
		if (block->is_reached)
			state_init(&block->state);
	}
	return true;
}

static struct block *block_at(const struct dataflow *dataflow, uint32_t node)
{
	return &dataflow->blocks.data[dataflow->arrivals.data[node].block];
}

static void pass(struct dataflow *dataflow, uint32_t from, uint32_t to, const struct state *state)
{
	struct block *block = block_at(dataflow, to);
	if (block->is_reached) {
		block->is_stale |= state_meet(&block->state, state);
		return;
	}
	block->state = *state;
	block->is_reached = block->is_stale = true;
	dataflow->arrivals.data[to].from = from;
}

/* What follows a call that never returns is there for the jumps that lead to it, and may have another frame.
 * So jumps have their say first. With a frame pointer, the difference may also be an alloca(). */
static void pass_after_call(struct dataflow *dataflow, struct block *source, uint32_t from, uint32_t to,
			    const struct state *state)
{
	const struct block *block = block_at(dataflow, to);
	const struct value *old = block->state.registers, *new = state->registers;
	unsigned sp = dataflow->cpu->stack_pointer, fp = dataflow->cpu->preserved[0];
	if (!block->is_reached && !source->is_trusted)
		source->awaits_trust = true;
	else if (!block->is_reached || !same_origin(old[sp], new[sp]) || same_value(old[sp], new[sp]) ||
		 (same_value(old[fp], new[fp]) && same_origin(new[fp], new[sp])))
		pass(dataflow, from, to, state);
}

/* A loop that touches each page of a large frame ends when the stack pointer equals another register. Gives
 * that register if this is the test before such a branch, or else NO_REGISTER. */
static uint8_t compared_with_sp(const struct cpu *cpu, const struct instruction *test)
{
	const struct effect *effect = &test->effects[0];
	if (test->effect_count != 1 || effect->kind != EFFECT_COMPARE)
		return NO_REGISTER;
	return effect->base == cpu->stack_pointer    ? effect->other
	       : effect->other == cpu->stack_pointer ? effect->base
						     : NO_REGISTER;
}

/* Gives the state for the branch that is taken, and leaves `state` as it is for the next instruction. */
static const struct state *step(const struct dataflow *dataflow, uint32_t id, const struct node *before,
				struct state *state, struct state *spare, uint64_t *changed)
{
	const struct cpu *cpu = dataflow->cpu;
	const struct node *node = &dataflow->graph->nodes.data[id];
	*changed = state_apply(state, cpu, &node->instruction, id);
	struct value *sp = &state->registers[cpu->stack_pointer];
	if (node->callee.popped) {
		*sp = value_plus(*sp, node->callee.popped);
		*changed = UINT64_MAX;
	}
	enum flow flow = node->instruction.flow;
	bool tests_equality = before && (flow == FLOW_BRANCH_IF_EQUAL || flow == FLOW_BRANCH_IF_UNEQUAL);
	uint8_t other = tests_equality ? compared_with_sp(cpu, &before->instruction) : NO_REGISTER;
	if (other == NO_REGISTER)
		return state;
	*spare = *state;
	(flow == FLOW_BRANCH_IF_EQUAL ? spare : state)->registers[cpu->stack_pointer] =
		state->registers[other];
	*changed = UINT64_MAX;
	return spare;
}

static void run_block(struct dataflow *dataflow, struct block *block)
{
	const struct node *nodes = dataflow->graph->nodes.data, *before = NULL;
	struct state state = block->state, spare;
	bool is_in_doubt = false;
	block->is_stale = block->awaits_trust = false;
	for (uint32_t id = block->node;; before = &nodes[id], id = before->next, dataflow->steps++) {
		const struct node *node = &nodes[id];
		uint64_t changed;
		dataflow->arrivals.data[id].sp = state.registers[dataflow->cpu->stack_pointer];
		const struct state *taken = step(dataflow, id, before, &state, &spare, &changed);
		if (node->instruction.flow != FLOW_PADDING)
			is_in_doubt = node->instruction.flow == FLOW_CALL;
		if (node->target != NO_ID)
			pass(dataflow, id, node->target, taken);
		if (node->next == NO_ID)
			return;
		if (nodes[node->next].is_join) {
			if (is_in_doubt)
				pass_after_call(dataflow, block, id, node->next, &state);
			else
				pass(dataflow, id, node->next, &state);
			return;
		}
		dataflow->arrivals.data[node->next].from = id;
	}
}

/* False if no block was waiting for it. */
static bool trust_a_call(struct dataflow *dataflow)
{
	vec_foreach (block, &dataflow->blocks) {
		if (block->awaits_trust) {
			block->is_trusted = block->is_stale = true;
			return true;
		}
	}
	return false;
}

bool dataflow_solve(struct dataflow *dataflow)
{
	if (!start_blocks(dataflow))
		return false;
	for (bool has_run = true; has_run || trust_a_call(dataflow);) {
		has_run = false;
		dataflow->steps += dataflow->blocks.len / 16;
		vec_foreach (block, &dataflow->blocks) {
			if (!block->is_stale)
				continue;
			run_block(dataflow, block);
			has_run = true;
			if (++dataflow->steps > MAX_STEPS)
				return false;
		}
	}
	return true;
}

void dataflow_visit(const struct dataflow *dataflow, node_visitor *visit, void *context)
{
	const struct node *nodes = dataflow->graph->nodes.data;
	vec_foreach (block, &dataflow->blocks) {
		if (!block->is_reached)
			continue;
		struct state state = block->state, spare;
		const struct node *before = NULL;
		uint64_t changed = UINT64_MAX;
		for (uint32_t id = block->node; id != NO_ID && (!before || !nodes[id].is_join);
		     id = before->next) {
			visit(context, id, &state, changed);
			step(dataflow, id, before, &state, &spare, &changed);
			before = &nodes[id];
		}
	}
}
