/*
 * Holds the flow analysis against the truth: a binary's own unwind tables, which the analysis is not shown.
 *
 *	check_flow [--stripped] [--every N] [--verbose] BINARY
 *
 * It asks about each instruction but padding, in every Nth function that has an FDE, and prints the counts as
 * JSON. Each function's instructions are asked about in a shuffled order, as samples would come.
 */
#include <inttypes.h>
#include <stdio.h>

#include "unwind/dwarf/cfi.h"
#include "unwind/dwarf/expression.h"
#include "unwind/flow/flow.h"
#include "unwind/sources/binary_code.h"

enum verdict { EQUAL, DECLINED, UNCHECKED, WRONG, VERDICT_COUNT };
static const char *const verdict_names[] = {"equal", "declined", "unchecked", "wrong"};

struct check {
	const struct cpu *cpu;
	struct binary *binary;
	struct program program;
	struct flow_analysis *flow, *by_stack_pointer;
	bool is_verbose;
	uint64_t random, counts[VERDICT_COUNT];
};

struct question {
	uint64_t address;
	bool is_call;
	uint8_t length;
};

static struct stack_piece invent_word(void *context, uint64_t address)
{
	uint64_t *word = context;
	*word = hash_pair(address, 0) >> 36 << 4;
	return (struct stack_piece){address, {context, sizeof *word}};
}

/* Rules with expressions are compared by what they give on a made-up stack. */
static uint64_t made_up_cfa(const struct cpu *cpu, const struct rule *rule, uint64_t pc)
{
	struct snapshot snapshot = {pc, .known = UINT64_MAX};
	for (uint64_t i = 0; i < SNAPSHOT_REGISTERS; i++)
		snapshot.registers[i] = (i + 1) << 24;
	if (rule->kind == RULE_OFFSETS)
		return snapshot.registers[rule->cfa_register] + (uint64_t)rule->cfa_offset;
	struct machine machine;
	uint64_t word, cfa;
	machine_init(&machine, cpu, &snapshot);
	machine.memory.beyond = (struct memory_source){invent_word, &word};
	expression_cfa(&rule->full->cfa, &machine, &cfa);
	return cfa;
}

/* Tables are exact about saved registers only at calls. Elsewhere they may lag behind a push or a pop. */
static bool saves_alike(const struct cpu *cpu, const struct rule *truth, const struct rule *found,
			bool is_call)
{
	if (truth->kind != RULE_OFFSETS || found->kind != RULE_OFFSETS)
		return true;
	if (truth->return_slot != found->return_slot)
		return cpu_has_link_register(cpu) && !is_call && (!truth->return_slot || !found->return_slot);
	for (size_t i = 0; i < cpu->preserved_count; i++)
		if (truth->saved[i] && truth->saved[i] != found->saved[i] && (found->saved[i] || is_call))
			return false;
	return true;
}

static int base_of(const struct rule *rule)
{
	if (rule->kind == RULE_OFFSETS)
		return rule->cfa_register;
	return rule->kind == RULE_EXPRESSIONS && rule->full->cfa.kind == PLACE_IS_REGISTER
		       ? rule->full->cfa.number
		       : -1;
}

static bool is_same_cfa(const struct check *check, const struct rule *a, const struct rule *b, uint64_t pc)
{
	return a->kind != RULE_NONE && made_up_cfa(check->cpu, a, pc) == made_up_cfa(check->cpu, b, pc);
}

/* Where one counts from the frame pointer and the other from the stack pointer, both may be right. A
 * second analysis, which starts at the FDE and avoids the frame pointer, then has the last word. */
static enum verdict judge(struct check *check, struct question question, const struct rule *truth,
			  const struct rule *found)
{
	if (found->kind == RULE_NONE)
		return DECLINED;
	if (!saves_alike(check->cpu, truth, found, question.is_call))
		return WRONG;
	if (base_of(truth) == base_of(found) && base_of(truth) >= 0)
		return is_same_cfa(check, found, truth, question.address) ? EQUAL : WRONG;
	if (is_same_cfa(check, found, truth, question.address))
		return EQUAL;
	const struct rule *by_sp = base_of(found) == check->cpu->stack_pointer ? found : truth;
	if (base_of(by_sp) != check->cpu->stack_pointer ||
	    base_of(by_sp == found ? truth : found) != check->cpu->preserved[0])
		return UNCHECKED;
	struct rule second = flow_rule(check->by_stack_pointer, question.address, false);
	return second.kind == RULE_NONE				      ? UNCHECKED
	       : is_same_cfa(check, by_sp, &second, question.address) ? EQUAL
								      : WRONG;
}

static void print_rule(const struct cpu *cpu, const char *title, const struct rule *rule)
{
	if (rule->kind == RULE_NONE)
		fprintf(stderr, "  %s: obstacle %d", title, rule->obstacle);
	else
		fprintf(stderr, "  %s: r%d%+d", title, base_of(rule), rule->cfa_offset);
	for (size_t i = 0; rule->kind == RULE_OFFSETS && i < cpu->preserved_count; i++)
		fprintf(stderr, " %d", rule->saved[i]);
}

static void ask(struct check *check, struct question question, uint64_t function)
{
	SCOPED(arena_deinit) struct arena arena = {0};
	struct rule truth;
	uint64_t row_end, address = question.address + (question.is_call ? question.length - 1 : 0);
	if (!cfi_rule(check->cpu, binary_eh_frame(check->binary), address, &arena, &truth, &row_end) ||
	    truth.kind == RULE_OUTERMOST || truth.is_trampoline)
		return;
	struct rule found = flow_rule(check->flow, address, question.is_call);
	enum verdict verdict = judge(check, question, &truth, &found);
	check->counts[verdict]++;
	if (verdict == EQUAL || !check->is_verbose)
		return;
	fprintf(stderr, "%s %" PRIx64 " %" PRIx64, verdict_names[verdict], function, question.address);
	print_rule(check->cpu, "tables", &truth);
	print_rule(check->cpu, "analysis", &found);
	fputc('\n', stderr);
}

static void check_function(struct check *check, const struct range *function)
{
	AUTO_VEC VEC(struct question) questions = {0};
	struct instruction next;
	for (uint64_t at = function->start; at < function->end && program_decode(&check->program, at, &next);
	     at += next.length)
		if (next.flow != FLOW_PADDING)
			vec_push(&questions, (struct question){at, next.flow == FLOW_CALL, next.length});
	while (questions.len) {
		check->random = hash_pair(check->random, 1);
		struct question *question = &questions.data[check->random % questions.len];
		ask(check, *question, function->start);
		*question = vec_pop(&questions);
	}
}

static struct flow_analysis *create_flow(const struct check *check, bool is_stripped)
{
	struct program program = binary_program(check->cpu, check->binary, false);
	if (is_stripped)
		program.symbol_at = NULL;
	return flow_create(program, false);
}

int main(int argc, char **argv)
{
	struct check check = {0};
	bool is_stripped = false;
	size_t every = 1;
	for (int i = 1; i < argc - 1; i++) {
		is_stripped |= strcmp(argv[i], "--stripped") == 0;
		check.is_verbose |= strcmp(argv[i], "--verbose") == 0;
		if (strcmp(argv[i], "--every") == 0)
			every = strtoul(argv[i + 1], NULL, 10);
	}
	static const struct search_paths paths;
	AUTO(binary_destroy)
	struct binary *binary =
		binary_create(&paths, &(struct binary_request){.path = str_from(argv[argc - 1])});
	struct image *image = binary_image(binary);
	if (!every || !image || !(check.cpu = cpu_find(image->machine)))
		return fprintf(stderr, "usage: check_flow [--stripped] [--every N] [--verbose] BINARY\n"), 2;
	check.binary = binary;
	check.program = binary_program(check.cpu, binary, false);
	check.flow = create_flow(&check, is_stripped);
	struct program with_extents = binary_program(check.cpu, binary, true);
	with_extents.table_rule = NULL;
	check.by_stack_pointer = flow_create(with_extents, true);

	AUTO_VEC range_vec functions = {0};
	frame_table_list(binary_eh_frame(binary), &functions);
	GElf_Shdr text = {0};
	image_section(image, ".text", &text);
	for (size_t i = 0; i < functions.len; i += every)
		if (functions.data[i].start - text.sh_addr < text.sh_size)
			check_function(&check, &functions.data[i]);
	for (size_t i = 0; i < VERDICT_COUNT; i++)
		printf("%s\"%s\": %" PRIu64 "%s", i ? ", " : "{", verdict_names[i], check.counts[i],
		       i + 1 < VERDICT_COUNT ? "" : "}\n");
	flow_destroy(check.by_stack_pointer);
	flow_destroy(check.flow);
	check.program.release(check.program.context);
	return 0;
}
