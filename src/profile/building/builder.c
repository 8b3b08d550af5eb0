#include "profile/building/builder.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "base/text.h"
#include "profile/building/validate.h"

void builder_init(struct builder *builder)
{
	*builder = (struct builder){.profile = xcalloc(1, sizeof *builder->profile)};
	stacks_init(&builder->profile->stacks);
	builder_string(builder, STR(""));
	builder_module(builder, STR(""), STR(""));
	builder_function(builder, (struct function){0});
	builder_frame(builder, (struct frame){0});
	builder_process(builder, (struct process_info){NO_PID, NO_PID, NO_TIME, NO_TIME, 0, 0});
	builder_thread(builder, (struct thread){.pid = NO_PID, .tid = NO_PID});
	vec_push(&builder->profile->label_sets, (struct label_set){0});
}

void builder_deinit(struct builder *builder)
{
	table_deinit(&builder->modules);
	table_deinit(&builder->functions);
	table_deinit(&builder->frames);
	table_deinit(&builder->processes);
	table_deinit(&builder->threads);
	table_deinit(&builder->label_sets);
	profile_destroy(TAKE(builder->profile));
	error_destroy(TAKE(builder->error));
}

struct error *builder_finish(struct builder *builder, struct profile **result)
{
	TRY(TAKE(builder->error));
	TRY(profile_validate(builder->profile));
	table_deinit(&builder->profile->stacks.table);
	*result = TAKE(builder->profile);
	return NULL;
}

void builder_warn_unfinished(struct builder *builder, struct error *err, const char *consequence)
{
	if (err)
		builder_property(builder, STR(PROPERTY_UNFINISHED), STR("yes"));
	builder_warn_error(builder, err, consequence);
}

void builder_fail(struct builder *builder, struct error *err)
{
	if (builder->error)
		error_destroy(err);
	else
		builder->error = err;
}

uint32_t builder_string(struct builder *builder, struct str text)
{
	struct strset *strings = &builder->profile->strings;
	uint32_t id = strset_find(strings, text);
	if (id != NO_ID)
		return id;
	SCOPED(strbuf_deinit) struct strbuf printable = {0};
	if (text.len <= MAX_NAME_BYTES && !text_is_printable(text)) {
		text_add_printable(&printable, text);
		text = strbuf_str(&printable);
	}
	if (text.len <= MAX_NAME_BYTES)
		return strset_add(strings, text);
	builder_fail(builder,
		     error_new("the name that starts \"%.40s\" is longer than the limit of %" PRIu64 " MiB",
			       text.ptr, MAX_NAME_BYTES >> 20));
	return 0;
}

uint32_t builder_module(struct builder *builder, struct str path, struct str build_id)
{
	struct profile *profile = builder->profile;
	struct module module = {.path = builder_string(builder, path),
				.build_id = builder_string(builder, build_id)};
	struct probe probe = table_probe(&builder->modules, hash_pair(module.path, module.build_id));
	for (uint32_t id; (id = table_next(&builder->modules, &probe)) != NO_ID;) {
		const struct module *known = &profile->modules.data[id];
		if (known->path == module.path && known->build_id == module.build_id)
			return id;
	}
	return table_insert(&builder->modules, &probe, vec_push(&profile->modules, module));
}

static uint64_t function_identity(const struct function *function)
{
	return id_pair(function->module, function->linkage_name ? function->linkage_name : function->name);
}

static uint64_t function_place(const struct function *function)
{
	return function->is_local ? hash_pair(id_pair(function->file, function->line), function->column) | 1
				  : 0;
}

uint32_t builder_function(struct builder *builder, struct function function)
{
	struct profile *profile = builder->profile;
	uint64_t identity = function_identity(&function), place = function_place(&function);
	struct probe probe = table_probe(&builder->functions, hash_pair(identity, place));
	for (uint32_t id; (id = table_next(&builder->functions, &probe)) != NO_ID;) {
		struct function *known = &profile->functions.data[id];
		if (function_identity(known) != identity || function_place(known) != place)
			continue;
		if (!known->file && !known->is_local && id != 0) {
			known->file = function.file;
			known->line = function.line;
		}
		return id;
	}
	return table_insert(&builder->functions, &probe, vec_push(&profile->functions, function));
}

uint32_t builder_frame(struct builder *builder, struct frame frame)
{
	struct profile *profile = builder->profile;
	uint64_t hash = hash_pair(hash_pair(frame.address, frame.file), id_pair(frame.function, frame.line));
	struct probe probe = table_probe(&builder->frames, hash);
	for (uint32_t id; (id = table_next(&builder->frames, &probe)) != NO_ID;) {
		const struct frame *known = &profile->frames.data[id];
		if (known->address == frame.address && known->function == frame.function &&
		    known->file == frame.file && known->line == frame.line && known->kind == frame.kind &&
		    known->inlined == frame.inlined && known->plumbing == frame.plumbing)
			return id;
	}
	return table_insert(&builder->frames, &probe, vec_push(&profile->frames, frame));
}

/* /proc gives a start in hundredths of a second, so two recorders may differ by that much. */
#define START_PRECISION_NS 20000000

uint32_t builder_process(struct builder *builder, struct process_info process)
{
	struct profile *profile = builder->profile;
	if (!process.command)
		return (uint32_t)vec_push(&profile->processes, process);
	uint64_t hash = hash_pair((uint64_t)process.pid, process.command);
	struct probe probe = table_probe(&builder->processes, hash);
	for (uint32_t id; (id = table_next(&builder->processes, &probe)) != NO_ID;) {
		const struct process_info *known = &profile->processes.data[id];
		if (known->pid == process.pid &&
		    cost_abs((cost_t)known->start - process.start) <= START_PRECISION_NS &&
		    known->command == process.command)
			return id;
	}
	return table_insert(&builder->processes, &probe, vec_push(&profile->processes, process));
}

uint32_t builder_thread(struct builder *builder, struct thread thread)
{
	struct profile *profile = builder->profile;
	uint64_t hash = hash_pair(hash_pair((uint64_t)thread.pid, (uint64_t)thread.tid),
				  id_pair(thread.name, thread.process_name ^ thread.process));
	struct probe probe = table_probe(&builder->threads, hash);
	for (uint32_t id; (id = table_next(&builder->threads, &probe)) != NO_ID;) {
		const struct thread *known = &profile->threads.data[id];
		if (known->pid == thread.pid && known->tid == thread.tid && known->name == thread.name &&
		    known->process_name == thread.process_name && known->process == thread.process)
			return id;
	}
	if (profile->threads.len < MAX_THREADS)
		return table_insert(&builder->threads, &probe, vec_push(&profile->threads, thread));
	builder_fail(builder, error_new("more threads than the limit of %d", MAX_THREADS));
	return 0;
}

uint32_t builder_metric(struct builder *builder, struct str name, struct str unit, enum metric_kind kind)
{
	struct profile *profile = builder->profile;
	struct metric metric = {
		.name = builder_string(builder, name), .unit = builder_string(builder, unit), .kind = kind};
	for (uint32_t id = 0; id < profile->metrics.len; id++) {
		const struct metric *known = &profile->metrics.data[id];
		if (known->name == metric.name && known->unit == metric.unit &&
		    (known->kind == METRIC_TRACED) == (kind == METRIC_TRACED))
			return id;
	}
	if (profile->metrics.len < MAX_METRICS)
		return (uint32_t)vec_push(&profile->metrics, metric);
	builder_fail(builder, error_new("more events than the limit of %d", MAX_METRICS));
	return 0;
}

uint32_t builder_metric_traits(struct builder *builder, uint32_t metric, unsigned traits)
{
	builder->profile->metrics.data[metric].traits |= traits;
	return metric;
}

uint32_t builder_span_metric(struct builder *builder, struct str name, unsigned traits)
{
	uint32_t metric = builder_metric(builder, name, STR(UNIT_NANOSECONDS), METRIC_SAMPLED);
	return builder_metric_traits(builder, metric, METRIC_SPAN | traits);
}

void builder_property(struct builder *builder, struct str name, struct str value)
{
	struct property property = {builder_string(builder, name), builder_string(builder, value)};
	vec_foreach (known, &builder->profile->properties)
		if (known->name == property.name && known->value == property.value)
			return;
	if (builder->profile->properties.len < MAX_PROPERTIES)
		vec_push(&builder->profile->properties, property);
}

uint32_t builder_named_frame(struct builder *builder, struct str name, enum frame_kind kind)
{
	uint32_t function =
		builder_function(builder, (struct function){.name = builder_string(builder, name)});
	return builder_frame(builder, (struct frame){.function = function, .kind = kind});
}

uint32_t builder_truncated_stack(struct builder *builder)
{
	if (!builder->truncated_stack)
		builder->truncated_stack =
			builder_stack(builder, EMPTY_STACK,
				      builder_named_frame(builder, STR(TRUNCATED_NAME), FRAME_MARKER));
	return builder->truncated_stack;
}

uint32_t builder_trace_metric(struct builder *builder)
{
	return builder_metric(builder, STR("time"), STR(UNIT_NANOSECONDS), METRIC_TRACED);
}

void builder_use_fractions(struct builder *builder, uint32_t metric)
{
	struct profile *profile = builder->profile;
	if (profile->metrics.data[metric].decimals)
		return;
	profile->metrics.data[metric].decimals = FRACTION_DECIMALS;
	profile->metrics.data[metric].traits &= ~(unsigned)METRIC_SPAN; /* no longer nanoseconds */
	bool overflow = false;
	vec_foreach (sample, &profile->samples)
		if (sample->metric == metric)
			overflow |= __builtin_mul_overflow(sample->weight, FRACTION_SCALE, &sample->weight);
	if (overflow)
		builder_fail(builder,
			     error_new("fractional counts cannot be mixed with counts above 9.2e12"));
}

void builder_warn(struct builder *builder, const char *format, ...)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	va_list args;
	va_start(args, format);
	strbuf_vprintf(&text, format, args);
	va_end(args);
	size_t strings_before = builder->profile->strings.items.len;
	uint32_t warning = builder_string(builder, str_head(strbuf_str(&text), MAX_NAME_BYTES / 4));
	for (size_t i = 0; warning < strings_before && i < builder->profile->warnings.len; i++)
		if (builder->profile->warnings.data[i] == warning)
			return;
	vec_push(&builder->profile->warnings, warning);
}

void builder_warn_error(struct builder *builder, struct error *err, const char *consequence)
{
	if (err)
		builder_warn(builder, "%s; %s", err->message, consequence);
	error_destroy(err);
}
