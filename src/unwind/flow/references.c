#include "unwind/flow/references.h"

#include "base/bounds.h"

/* Nearer ones stay within a function. */
#define SHORTEST_FAR_JUMP 128

struct sweep {
	struct program *program;
	range_vec code;
	reference_vec *references;
	u64_vec starts; /* of instructions that the one before need not lead to; ascending */
};

static void add(struct sweep *sweep, enum reference_kind kind, uint64_t source, uint64_t target)
{
	if (ranges_at(&sweep->code, target))
		vec_push(sweep->references, (struct reference){target, source, kind});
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
		if (!program_decode(sweep->program, address, &next))
			next = (struct instruction){.length = 1, .flow = FLOW_TRAP};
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
	vec_deinit(&sweep.starts);
	vec_deinit(&sweep.code);
}
