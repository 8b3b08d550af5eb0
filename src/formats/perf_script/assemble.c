#include "formats/perf_script/assemble.h"

/* perf ends a chain with this where its unwinder gave up. */
#define FAILED_ADDRESS UINT64_MAX

void assembler_deinit(struct assembler *assembler)
{
	vec_deinit(&assembler->frames);
	vec_deinit(&assembler->steps);
	strset_deinit(&assembler->keys);
	vec_deinit(&assembler->frames_of_key);
	strbuf_deinit(&assembler->key);
}

/* perf also says "(inlined)" of a real frame whose name in the debug information is not its symbol. A frame
 * that was inlined has the address of the one that holds it. */
static uint32_t host_module(const struct chain_step *caller, uint64_t address)
{
	return caller->stack != EMPTY_STACK && caller->address == address ? caller->module : NO_ID;
}

/* Most new lines differ from an earlier one only in their address, which a frame does not keep. */
static struct built_frames frames_for(struct assembler *assembler, const struct printed_frame *printed)
{
	const uint64_t numbers[] = {assembler->by_address ? printed->address : 0,
				    id_pair(printed->line, 2 * printed->kind + printed->inlined),
				    id_pair((uint32_t)printed->symbol.len, (uint32_t)printed->module.len)};
	struct strbuf *key = &assembler->key;
	key->len = 0;
	strbuf_add(key, (struct str){(const char *)numbers, sizeof numbers});
	strbuf_add(key, printed->symbol);
	strbuf_add(key, printed->module);
	strbuf_add(key, printed->file);
	uint32_t id = strset_add(&assembler->keys, strbuf_str(key));
	if (id < assembler->frames_of_key.len)
		return assembler->frames_of_key.data[id];

	const struct profile *profile = assembler->builder->profile;
	struct built_frames built = {.first = (uint32_t)assembler->frames.len};
	printed_frame_build(printed, assembler->by_address, assembler->builder, &assembler->frames);
	built.count = (uint32_t)assembler->frames.len - built.first;
	built.module =
		profile->functions.data[profile->frames.data[vec_last(&assembler->frames)].function].module;
	vec_push(&assembler->frames_of_key, built);
	return built;
}

static void build_line(struct assembler *assembler, const struct scanner *scanner, uint32_t id,
		       const struct chain_step *caller, struct built_line *built)
{
	const struct profile *profile = assembler->builder->profile;
	struct printed_frame printed;
	printed_frame_parse(scanner->lines.items.data[id], &printed);
	if (caller->source != NO_ID)
		script_parse_source(scanner->lines.items.data[caller->source], &printed);
	*built = (struct built_line){.address = printed.address,
				     .source = caller->source,
				     .host = host_module(caller, printed.address),
				     .says_inlined = printed.inlined};
	printed.inlined &= built->host != NO_ID;
	if (printed.inlined) {
		printed.module = profile_str(profile, profile->modules.data[built->host].path);
		printed.kind = profile->frames.data[profile->stacks.data[caller->stack].frame].kind;
	}
	built->frames = frames_for(assembler, &printed);
}

static bool is_current(const struct built_line *built, const struct chain_step *caller)
{
	return built->frames.count && built->source == caller->source &&
	       (!built->says_inlined || built->host == host_module(caller, built->address));
}

static struct chain_step step_into(struct assembler *assembler, const struct scanner *scanner, uint32_t id,
				   struct built_line *built, struct chain_step step)
{
	if (scanner->known.data[id].is_source) {
		step.source = id;
		return step;
	}
	if (!is_current(built, &step))
		build_line(assembler, scanner, id, &step, built);
	if (built->address == FAILED_ADDRESS && step.stack == EMPTY_STACK)
		return (struct chain_step){FAILED_ADDRESS, builder_truncated_stack(assembler->builder), 0,
					   NO_ID, true};
	for (uint32_t i = 0; i < built->frames.count; i++)
		step.stack = builder_stack(assembler->builder, step.stack,
					   assembler->frames.data[built->frames.first + i]);
	return (struct chain_step){built->address, step.stack, built->frames.module, NO_ID, step.truncated};
}

static uint32_t make_thread(struct builder *builder, const struct script_columns *columns)
{
	uint32_t name =
		str_equal(columns->comm, STR(UNKNOWN_NAME)) ? 0 : builder_string(builder, columns->comm);
	return builder_thread(builder,
			      (struct thread){.pid = columns->pid, .tid = columns->tid, .name = name});
}

/* The text has no units. These are the events whose periods perf, or `cairn script`, gives in nanoseconds. */
static bool counts_nanoseconds(struct str event)
{
	static const char *const names[] = {"cpu-clock", "task-clock", "offcpu-time", METRIC_OFF_CPU,
					    METRIC_WALL, "cpu",	       "time"};
	struct str name = str_split(&event, ':');
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (str_equal(name, str_from(names[i])))
			return true;
	return str_starts_with(name, STR("cpu-clock/")) || str_starts_with(name, STR("task-clock/"));
}

static uint32_t make_metric(struct builder *builder, const struct script_columns *columns)
{
	struct str event = columns->event, unit = STR("events");
	if (columns->period < 0)
		unit = STR("samples");
	else if (counts_nanoseconds(event))
		unit = STR(UNIT_NANOSECONDS);
	return builder_metric(builder, event.len ? event : unit, unit, METRIC_SAMPLED);
}

/* `sample` holds the thread and the metric of `previous`, which is NULL at first. */
static void apply_columns(struct builder *builder, const struct script_columns *columns,
			  const struct script_columns *previous, struct sample *sample)
{
	if (!previous || columns->tid != previous->tid || columns->pid != previous->pid ||
	    !str_equal(columns->comm, previous->comm))
		sample->thread = make_thread(builder, columns);
	if (!previous || !str_equal(columns->event, previous->event) ||
	    (columns->period < 0) != (previous->period < 0))
		sample->metric = make_metric(builder, columns);
	sample->time = columns->time;
	sample->cpu = columns->cpu;
	sample->weight = columns->period < 0 ? 1 : columns->period;
}

void assembler_add(struct assembler *assembler, const struct scanner *scanner, const struct scan *scan,
		   built_line_vec *built)
{
	vec_resize(built, scanner->lines.items.len, 0);
	const uint32_t *ids = scan->line_ids.data;
	const struct script_columns *previous = NULL;
	struct sample sample = {.count = 1};
	vec_foreach (scanned, &scan->samples) {
		assembler->steps.len = scanned->shared;
		struct chain_step step =
			scanned->shared ? vec_last(&assembler->steps) : (struct chain_step){.source = NO_ID};
		for (size_t i = 0; i < scanned->added; i++, ids++) {
			step = step_into(assembler, scanner, *ids, &built->data[*ids], step);
			vec_push(&assembler->steps, step);
		}
		apply_columns(assembler->builder, &scanned->columns, previous, &sample);
		previous = &scanned->columns;
		sample.stack = step.stack;
		sample.end = step.truncated ? END_CUT : END_UNKNOWN;
		builder_add_sample(assembler->builder, sample);
	}
	assembler->builder->profile->counters[COUNTER_LOST] += scan->lost_samples;
}

void assembler_truncate_last(struct assembler *assembler)
{
	struct builder *builder = assembler->builder;
	struct sample *sample = &vec_last(&builder->profile->samples);
	AUTO_VEC id_vec frames = {0};
	stacks_frames(&builder->profile->stacks, sample->stack, &frames);
	sample->stack = builder_truncated_stack(builder);
	sample->end = END_CUT;
	vec_foreach (frame, &frames)
		sample->stack = builder_stack(builder, sample->stack, *frame);
}
