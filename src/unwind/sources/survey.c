#include "unwind/sources/survey.h"

#include <inttypes.h>

#include "base/cost.h"
#include "base/strbuf.h"
#include "unwind/flow/flow.h"
#include "unwind/sources/binary_code.h"
#include "unwind/sources/binary_rules.h"

#define MAX_SURVEYED_INSTRUCTIONS 1000000
#define STRETCH_INSTRUCTIONS 256
#define FUNCTIONS_LISTED 5
#define GOOD_PERCENT 99
/* One instruction in this many bytes of code, which is likelier to be a constant than to be sampled. */
#define NEGLIGIBLE_SHARE 4096

/* A function, or without a symbol a run of instructions, that got no rules. */
struct trouble {
	uint64_t start, last;
	const char *name; /* or NULL */
	enum obstacle obstacle;
	uint64_t instructions;
};

struct survey {
	struct binary *binary;
	struct program program;
	struct flow_analysis *flow;
	struct arena arena;
	uint64_t code_bytes, instructions, failures;
	VEC(struct trouble) troubles;
};

static void add_trouble(struct survey *survey, uint64_t address, enum obstacle obstacle)
{
	struct code_symbol symbol = {.start = address};
	program_symbol(&survey->program, address, &symbol);
	struct trouble *last = survey->troubles.len ? &vec_last(&survey->troubles) : NULL;
	if (!last || last->name != symbol.name || (!symbol.name && address - last->last > CODE_CONTEXT))
		vec_push(&survey->troubles, (struct trouble){symbol.start, .name = symbol.name, obstacle});
	vec_last(&survey->troubles).last = address;
	vec_last(&survey->troubles).instructions++;
	survey->failures++;
}

static void survey_instruction(struct survey *survey, uint64_t address)
{
	survey->instructions++;
	if (flow_has_rule(survey->flow, address) ||
	    binary_rule(survey->program.cpu, survey->binary, address, &survey->arena).kind != RULE_NONE)
		return;
	struct rule rule = flow_rule(survey->flow, address, false);
	if (rule.kind == RULE_NONE)
		add_trouble(survey, address, rule.obstacle);
}

/* Where the tables for the address end, or the address itself if there are none. */
static uint64_t skip_tables(struct binary *binary, uint64_t address)
{
	struct frame_entry entry;
	struct go_frame frame;
	if (frame_table_find(binary_eh_frame(binary), address, &entry) ||
	    frame_table_find(binary_debug_frame(binary), address, &entry))
		return entry.code.end;
	return address + binary_go_frame(binary, address, &frame);
}

/* Surveys the instructions up to the next tables, or some of them, and gives where it stopped. Hand-written
 * code keeps constants among its functions, which show by zeros and bytes that are no instruction. */
static uint64_t survey_stretch(struct survey *survey, uint64_t at, uint64_t end)
{
	uint64_t addresses[STRETCH_INSTRUCTIONS];
	size_t count = 0;
	bool is_data = false;
	for (size_t i = 0; i < STRETCH_INSTRUCTIONS && at < end && skip_tables(survey->binary, at) == at;
	     i++) {
		struct instruction next;
		if (!program_decode(&survey->program, at, &next) ||
		    str_starts_with(program_bytes(&survey->program, at), STR("\0\0"))) {
			is_data = true;
			next = (struct instruction){.length = 1};
		}
		if (next.flow != FLOW_PADDING && next.flow != FLOW_TRAP)
			addresses[count++] = at;
		at += next.length;
	}
	for (size_t i = 0; i < count && !is_data; i++)
		survey_instruction(survey, addresses[i]);
	return skip_tables(survey->binary, at);
}

static int compare_troubles(const void *left, const void *right, void *context)
{
	(void)context;
	const struct trouble *a = left, *b = right;
	return a->instructions != b->instructions ? COMPARE(b->instructions, a->instructions)
						  : COMPARE(a->start, b->start);
}

static void add_finding(struct survey *survey, struct diagnosis *diagnosis)
{
	SCOPED(strbuf_deinit) struct strbuf detail = {0}, remedy = {0};
	double percent = cost_percent(survey->instructions - survey->failures, survey->instructions);
	strbuf_printf(&detail, "%.1f%% of %s%" PRIu64 " instructions can be unwound by reading them",
		      (double)(int)(percent * 10) / 10,
		      survey->instructions >= MAX_SURVEYED_INSTRUCTIONS ? "the first " : "",
		      survey->instructions);
	bool is_good = percent >= GOOD_PERCENT || survey->failures < survey->code_bytes / NEGLIGIBLE_SHARE;
	vec_sort(&survey->troubles, compare_troubles, NULL);
	for (size_t i = 0; i < survey->troubles.len && i < FUNCTIONS_LISTED; i++) {
		const struct trouble *trouble = &survey->troubles.data[i];
		strbuf_printf(&remedy,
			      i ? "\n" : "if stacks end in one of these, give it .cfi directives:\n");
		if (trouble->name)
			strbuf_printf(&remedy, "  %s", trouble->name);
		else
			strbuf_printf(&remedy, "  0x%" PRIx64, trouble->start);
		strbuf_printf(&remedy, ": %s", obstacle_text(trouble->obstacle));
	}
	if (survey->troubles.len > FUNCTIONS_LISTED)
		strbuf_printf(&remedy, "\n  and %zu more", survey->troubles.len - FUNCTIONS_LISTED);
	vec_push(&diagnosis->findings, (struct finding){"code without tables", is_good,
							arena_copy(&diagnosis->arena, strbuf_str(&detail)),
							arena_copy(&diagnosis->arena, strbuf_str(&remedy))});
}

void survey_untabled_code(struct binary *binary, struct diagnosis *diagnosis)
{
	const struct image *image = binary_image(binary);
	const struct cpu *cpu = cpu_find(image->machine);
	if (!cpu || image->type == ET_REL || image->is_debug_only)
		return;
	struct survey survey = {binary, binary_program(cpu, binary, true),
				.flow = flow_create(binary_program(cpu, binary, true), false)};
	AUTO_VEC range_vec code = {0};
	survey.program.list_code(survey.program.context, &code);
	vec_foreach (range, &code)
		for (uint64_t at = range->start;
		     at < range->end && survey.instructions < MAX_SURVEYED_INSTRUCTIONS;)
			at = survey_stretch(&survey, at, range->end);
	vec_foreach (range, &code)
		survey.code_bytes += range->end - range->start;
	if (survey.instructions)
		add_finding(&survey, diagnosis);
	vec_deinit(&survey.troubles);
	arena_deinit(&survey.arena);
	flow_destroy(survey.flow);
	survey.program.release(survey.program.context);
}
