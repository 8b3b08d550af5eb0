#include "unwind/flow/references.h"

#include <sys/param.h>

#include "base/bounds.h"

/* Nearer ones stay within a function. */
#define SHORTEST_FAR_JUMP 128
#define MAX_LABELS 1024 /* of one function */

struct sweep {
	struct program *program;
	range_vec code;
	reference_vec *references;
	u64_vec starts; /* of instructions that the one before need not lead to; ascending */
};

static void add(struct sweep *sweep, enum reference_kind kind, uint64_t source, uint64_t target)
{
	if (ranges_at(&sweep->code, target))
		vec_push(sweep->references, (struct reference){target, source, kind, false});
}

static void note_references(struct sweep *sweep, uint64_t address, const struct instruction *instruction)
{
	const struct effect *effect = &instruction->effects[0];
	bool is_direct = instruction->via == NO_REGISTER;
	if (is_direct && instruction->flow == FLOW_CALL)
		add(sweep, REFERENCE_CALL, address, instruction->target);
	else if (is_direct && flow_is_jump(instruction->flow) &&
		 instruction->target - address + SHORTEST_FAR_JUMP > 2 * (uint64_t)SHORTEST_FAR_JUMP)
		add(sweep, REFERENCE_JUMP, address, instruction->target);
	else if (instruction->effect_count && effect->kind == EFFECT_COPY && effect->base == NO_REGISTER)
		add(sweep, REFERENCE_ADDRESS, address, (uint64_t)effect->offset);
}

static void sweep_range(struct sweep *sweep, const struct range *range)
{
	bool may_start = true;
	for (uint64_t address = range->start; address < range->end;) {
		struct instruction next;
		if (!program_decode(sweep->program, address, &next)) {
			if (!program_bytes(sweep->program, address).len)
				return; /* a damaged section claims more than its file has */
			next = (struct instruction){.length = 1, .flow = FLOW_TRAP};
		}
		if (may_start && next.flow != FLOW_PADDING)
			vec_push(&sweep->starts, address);
		note_references(sweep, address, &next);
		may_start = !flow_goes_on(next.flow) || next.flow == FLOW_CALL || next.flow == FLOW_PADDING;
		address += next.length;
	}
}

static int compare_references(const void *left, const void *right, void *context)
{
	(void)context;
	const struct reference *a = left, *b = right;
	const int verdicts[] = {COMPARE(a->target, b->target), COMPARE(a->kind, b->kind),
				COMPARE(a->source, b->source)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

/* A function takes the addresses of its own labels and jumps to them, but nothing calls them. */
static bool is_from_other_function(const reference_vec *references, const struct program *program,
				   const struct reference *reference)
{
	struct rule rule;
	uint64_t low = MIN(reference->source, reference->target),
		 high = MAX(reference->source, reference->target);
	if (high - low > MAX_FUNCTION_BYTES || program_table_rule(program, reference->source, &rule))
		return true;
	size_t at = PARTITION_POINT(i, references->len, references->data[i].target <= low);
	for (size_t left = MAX_LABELS; at < references->len && references->data[at].target <= high && left;
	     at++, left--)
		if (references->data[at].kind == REFERENCE_CALL)
			return true;
	return false;
}

uint64_t references_function_start(const reference_vec *references, struct program *program, uint64_t address)
{
	size_t at = PARTITION_POINT(i, references->len, references->data[i].target <= address);
	for (size_t left = MAX_LABELS; at-- && left; left--) {
		const struct reference *reference = &references->data[at];
		struct code_symbol symbol;
		if (program_symbol(program, reference->target, &symbol) && symbol.has_size)
			return symbol.end <= address ? program_skip_padding(program, symbol.end) : 0;
		if (reference->is_entry || (reference->kind == REFERENCE_JUMP &&
					    is_from_other_function(references, program, reference)))
			return reference->target;
	}
	return 0;
}

void references_find(struct program *program, reference_vec *references)
{
	struct sweep sweep = {program, .references = references};
	if (program->list_code)
		program->list_code(program->context, &sweep.code);
	uint64_t left = MAX_SWEPT_BYTES;
	vec_foreach (range, &sweep.code) {
		if (range->end - range->start > left)
			break;
		left -= range->end - range->start;
		sweep_range(&sweep, range);
	}
	AUTO_VEC u64_vec pointers = {0};
	if (program->list_pointers)
		program->list_pointers(program->context, &sweep.code, &pointers);
	vec_foreach (pointer, &pointers)
		add(&sweep, REFERENCE_POINTER, 0, *pointer);
	vec_sort(references, compare_references, NULL);
	size_t kept = 0, start = 0;
	vec_foreach (reference, references) {
		while (start < sweep.starts.len && sweep.starts.data[start] < reference->target)
			start++;
		if (start < sweep.starts.len && sweep.starts.data[start] == reference->target) {
			references->data[kept++] = *reference;
			start++;
		}
	}
	references->len = kept;
	vec_foreach (reference, references)
		reference->is_entry = reference->kind == REFERENCE_ADDRESS
					      ? is_from_other_function(references, program, reference)
					      : reference->kind != REFERENCE_JUMP;
	vec_deinit(&sweep.starts);
	vec_deinit(&sweep.code);
}
