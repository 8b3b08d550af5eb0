#include "unwind/flow/graph.h"

#include "base/bounds.h"

#define FUNCTION_ALIGNMENT 8

void flow_graph_deinit(struct flow_graph *graph)
{
	vec_deinit(&graph->nodes);
	map_deinit(&graph->by_address);
}

static uint32_t add_entry_layout(struct findings *findings, uint8_t link_register)
{
	const struct cpu *cpu = findings->program.cpu;
	struct layout layout = layout_at_entry(cpu);
	if (cpu_has_link_register(cpu) && link_register != cpu->return_address)
		layout.return_address = (struct location){LOCATION_IS_REGISTER, link_register, 0};
	return findings_add_layout(findings, &layout);
}

/* Such as the GOT. */
static bool jumps_through_variable(const struct instruction *jump)
{
	return jump->flow == FLOW_JUMP && jump->effect_count == 1 && jump->effects[0].kind == EFFECT_LOAD &&
	       jump->effects[0].base == NO_REGISTER;
}

static struct node read_node(struct findings *findings, uint64_t address, bool is_jumped_to)
{
	struct program *program = &findings->program;
	struct node node = {address, .next = NO_ID, NO_ID,
			    .exit_layout = rows_find(&findings->rows, address)};
	struct rule rule;
	struct layout layout;
	node.is_known = node.exit_layout != NO_ID;
	if (!node.is_known && is_jumped_to && program_import(program, address).name) {
		node.is_known = true;
		node.exit_layout = add_entry_layout(findings, program->cpu->return_address);
	} else if (!node.is_known && is_jumped_to && program_table_rule(program, address, &rule)) {
		node.is_known = true;
		if (layout_from_rule(program->cpu, &rule, &layout))
			node.exit_layout = findings_add_layout(findings, &layout);
	}
	struct instruction *instruction = &node.instruction;
	if (node.is_known || !program_decode(program, address, instruction))
		*instruction = (struct instruction){.flow = FLOW_TRAP, .via = NO_REGISTER};
	if (instruction->flow == FLOW_RETURN)
		node.exit_layout = add_entry_layout(findings, instruction->via);
	else if (jumps_through_variable(instruction))
		node.exit_layout = add_entry_layout(findings, program->cpu->return_address);
	else if (instruction->flow == FLOW_CALL)
		node.callee = callees_ask(&findings->callees, program, address, instruction);
	return node;
}

static uint32_t node_at(struct flow_graph *graph, struct findings *findings, uint64_t address,
			bool is_jumped_to)
{
	uint32_t id = map_number(&graph->by_address, address);
	if (id == graph->nodes.len)
		vec_push(&graph->nodes, read_node(findings, address, is_jumped_to));
	else
		is_jumped_to = true; /* or two readings of the same bytes meet */
	graph->nodes.data[id].is_join |= is_jumped_to;
	return id;
}

/* Compilers align the start of a function and the targets of jumps. So padding after a call, if no jump leads
 * past it, means that the call does not return. Unoptimized code has single no-ops anywhere. */
static void cut_before_padding(struct flow_graph *graph, struct node *call)
{
	const struct node *first = &graph->nodes.data[call->next], *after = first;
	while (after->instruction.flow == FLOW_PADDING && !after->is_join)
		after = &graph->nodes.data[after->next];
	if (after->address > first->address + 1 && after->address % FUNCTION_ALIGNMENT == 0 &&
	    !after->is_join && !after->is_known)
		call->next = NO_ID;
}

bool flow_graph_build(struct flow_graph *graph, struct findings *findings, uint64_t start)
{
	AUTO_VEC id_vec waiting = {0};
	vec_push(&waiting, node_at(graph, findings, start, false));
	graph->nodes.data[0].is_join = true;
	while (waiting.len && graph->nodes.len <= MAX_ANALYSED_INSTRUCTIONS) {
		uint32_t id = vec_pop(&waiting), first_new = (uint32_t)graph->nodes.len;
		struct node node = graph->nodes.data[id];
		if (flow_is_jump(node.instruction.flow) && node.instruction.via == NO_REGISTER)
			node.target = node_at(graph, findings, node.instruction.target, true);
		if (flow_goes_on(node.instruction.flow) && node.callee.returns != RETURNS_NEVER)
			node.next = node_at(graph, findings, node.address + node.instruction.length, false);
		graph->nodes.data[id].next = node.next;
		graph->nodes.data[id].target = node.target;
		for (id = first_new; id < graph->nodes.len; id++)
			vec_push(&waiting, id);
	}
	if (waiting.len)
		return false;
	struct code_symbol symbol;
	vec_foreach (node, &graph->nodes)
		if (node->instruction.flow == FLOW_CALL && node->next != NO_ID &&
		    !(program_symbol(&findings->program, node->address, &symbol) && symbol.has_size))
			cut_before_padding(graph, node);
	return true;
}
