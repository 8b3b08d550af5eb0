#include "profile/building/renew.h"

struct builder_mark builder_mark(const struct builder *builder)
{
	const struct profile *profile = builder->profile;
	return (struct builder_mark){profile->strings.items.len, profile->modules.len,
				     profile->functions.len,	 profile->frames.len,
				     profile->stacks.len,	 profile->label_sets.len,
				     profile->warnings.len};
}

uint32_t builder_copy_string(struct builder *builder, const struct profile *from, uint32_t id)
{
	return id ? builder_string(builder, profile_str(from, id)) : 0;
}

static uint32_t copy_module(struct builder *builder, const struct profile *from, uint32_t id)
{
	const struct module *module = &from->modules.data[id];
	uint32_t copy =
		builder_module(builder, profile_str(from, module->path), profile_str(from, module->build_id));
	builder->profile->modules.data[copy].state = module->state;
	return copy;
}

static uint32_t copy_function(struct builder *builder, const struct profile *from, uint32_t id)
{
	struct function function = from->functions.data[id];
	function.name = builder_copy_string(builder, from, function.name);
	function.linkage_name = builder_copy_string(builder, from, function.linkage_name);
	function.file = builder_copy_string(builder, from, function.file);
	function.module = copy_module(builder, from, function.module);
	return builder_function(builder, function);
}

uint32_t builder_copy_frame(struct builder *builder, const struct profile *from, uint32_t id)
{
	struct frame frame = from->frames.data[id];
	frame.function = copy_function(builder, from, frame.function);
	frame.file = builder_copy_string(builder, from, frame.file);
	return builder_frame(builder, frame);
}

struct process_info builder_copy_process_info(struct builder *builder, const struct profile *from,
					      struct process_info info)
{
	info.command = builder_copy_string(builder, from, info.command);
	info.cgroup = builder_copy_string(builder, from, info.cgroup);
	return info;
}

uint32_t builder_copy_thread(struct builder *builder, const struct profile *from, uint32_t id)
{
	struct thread thread = from->threads.data[id];
	thread.name = builder_copy_string(builder, from, thread.name);
	thread.process_name = builder_copy_string(builder, from, thread.process_name);
	if (thread.process)
		thread.process = builder_process(
			builder,
			builder_copy_process_info(builder, from, from->processes.data[thread.process]));
	return builder_thread(builder, thread);
}

uint32_t builder_copy_labels(struct builder *builder, const struct profile *from, uint32_t id)
{
	const struct label_set *set = &from->label_sets.data[id];
	AUTO_VEC VEC(struct label) labels = {0};
	for (uint32_t i = 0; i < set->len; i++) {
		struct label label = from->labels.data[set->first + i];
		label.name = builder_copy_string(builder, from, label.name);
		label.text = builder_copy_string(builder, from, label.text);
		vec_push(&labels, label);
	}
	return builder_labels(builder, labels.data, labels.len);
}

/* Entered in their old order, they get their old ids. */
static void copy_marked(struct builder *builder, const struct profile *old, const struct builder_mark *mark)
{
	for (uint32_t id = 1; id < mark->strings; id++)
		builder_copy_string(builder, old, id);
	for (uint32_t id = 1; id < mark->modules; id++)
		copy_module(builder, old, id);
	for (uint32_t id = 1; id < mark->functions; id++)
		copy_function(builder, old, id);
	for (uint32_t id = 1; id < mark->frames; id++)
		builder_copy_frame(builder, old, id);
	for (uint32_t id = 1; id < mark->stacks; id++)
		builder_stack(builder, old->stacks.data[id].parent, old->stacks.data[id].frame);
	for (uint32_t id = 1; id < mark->label_sets; id++)
		builder_copy_labels(builder, old, id);
	vec_append(&builder->profile->warnings, old->warnings.data, mark->warnings);
}

static void copy_header(struct builder *builder, const struct profile *old)
{
	struct profile *profile = builder->profile;
	profile->engine = builder_copy_string(builder, old, old->engine);
	profile->command = builder_copy_string(builder, old, old->command);
	profile->preferred_metric = builder_copy_string(builder, old, old->preferred_metric);
	profile->host.name = builder_copy_string(builder, old, old->host.name);
	profile->host.kernel = builder_copy_string(builder, old, old->host.kernel);
	profile->host.cpu = builder_copy_string(builder, old, old->host.cpu);
	profile->wall_zero = old->wall_zero;
	profile->cpu_time_ns = old->cpu_time_ns;
	profile->user_only = old->user_only;
	profile->has_probed_calls = old->has_probed_calls;
	memcpy(profile->counters, old->counters, sizeof old->counters);
	vec_foreach (property, &old->properties)
		builder_property(builder, profile_str(old, property->name),
				 profile_str(old, property->value));
	vec_foreach (metric, &old->metrics) {
		struct metric copy = *metric;
		copy.name = builder_copy_string(builder, old, metric->name);
		copy.unit = builder_copy_string(builder, old, metric->unit);
		vec_push(&profile->metrics, copy);
	}
}

struct profile *builder_renew(struct builder *builder, const struct builder_mark *mark)
{
	struct profile *place = TAKE(builder->profile), contents = *place;
	builder_deinit(builder);
	builder_init(builder);
	/* The builder's profile stays where it is, since others point to it. */
	struct profile *old = builder->profile;
	*place = *old;
	*old = contents;
	builder->profile = place;
	copy_marked(builder, old, mark);
	copy_header(builder, old);
	return old;
}
