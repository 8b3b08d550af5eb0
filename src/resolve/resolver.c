#include "resolve/resolver.h"

#include <sys/param.h>

#include "resolve/modules/module_warnings.h"
#include "resolve/modules/moved_code.h"
#include "resolve/modules/placement.h"
#include "resolve/naming/late_names.h"
#include "resolve/stacks/dead_ends.h"
#include "resolve/state.h"

/* A module holds up to three files, and 1024 is a common limit. */
#define OPEN_MODULES 192
#define OPEN_MODULES_STEP 32

void resolver_init_stacks(struct resolver *resolver)
{
	unwinder_init(&resolver->unwinder);
	namer_init(&resolver->namer, resolver->builder, &resolver->modules);
	stacks_init(&resolver->stacks);
	resolver->derivations.modules = &resolver->modules;
	resolver->joiner =
		(struct joiner){.derivations = &resolver->derivations, .stacks = &resolver->stacks};
}

void resolver_deinit_stacks(struct resolver *resolver)
{
	vec_deinit(&resolver->chain);
	vec_deinit(&resolver->joins);
	vec_deinit(&resolver->joined_samples);
	vec_deinit(&resolver->waiting);
	joiner_deinit(&resolver->joiner);
	derivations_deinit(&resolver->derivations);
	stacks_deinit(&resolver->stacks);
	namer_deinit(&resolver->namer);
	unwinder_deinit(&resolver->unwinder);
}

struct resolver *resolver_create(struct builder *builder, const struct resolver_options *options)
{
	struct resolver *resolver = xcalloc(1, sizeof *resolver);
	resolver->builder = builder;
	resolver->open_allowed = OPEN_MODULES;
	modules_init(&resolver->modules, options);
	processes_get(&resolver->processes, KERNEL_PID);
	resolver_init_stacks(resolver);
	scripts_init(&resolver->scripts, &resolver->namer);
	return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
	if (!resolver)
		return;
	resolver_deinit_stacks(resolver);
	processes_deinit(&resolver->processes);
	scripts_deinit(&resolver->scripts);
	modules_deinit(&resolver->modules);
	free(resolver);
}

void resolver_set_prober(struct resolver *resolver, struct prober prober)
{
	resolver->scripts.prober = prober;
}

bool resolver_has_runtimes(const struct resolver *resolver)
{
	return resolver->scripts.has_runtimes;
}

bool resolver_take_lateness(struct resolver *resolver)
{
	bool was_late = resolver->scripts.was_late;
	resolver->scripts.was_late = false;
	return was_late;
}

static bool is_anonymous(struct str path)
{
	static const struct str prefixes[] = {STR("//anon"), STR("/dev/zero"), STR("/anon_hugepage"),
					      STR("/SYSV"),  STR("[anon"),     STR("[heap]"),
					      STR("[stack")};
	for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
		if (str_starts_with(path, prefixes[i]))
			return true;
	return !path.len;
}

static uint32_t jit_module_of(struct modules *modules, struct process *process)
{
	if (!process->jit_module)
		process->jit_module = modules_add_jit(modules, process->pid);
	return process->jit_module;
}

static struct mapping place_as_it_ran(const struct mapping_event *event, uint32_t module)
{
	struct mapping mapping = place_mapping(event, module, NULL);
	mapping.bias = 0;
	mapping.awaits_file = false;
	return mapping;
}

static struct mapping mapping_for(struct modules *modules, struct process *process,
				  const struct mapping_event *event)
{
	if (!is_anonymous(event->path)) {
		uint32_t module = modules_file(modules, event);
		/* A file in memory holds a program, or generated code that is mapped twice. */
		bool is_in_memory = str_starts_with(event->path, STR("/memfd:"));
		const struct image *image =
			is_in_memory || !placement_can_wait(event) ? modules_image(modules, module) : NULL;
		if (image || !is_in_memory)
			return place_mapping(event, module, image);
	}
	struct mapping moved;
	if (find_moved_code(modules, &process->space, event, &moved))
		return moved;
	return place_as_it_ran(event, jit_module_of(modules, process));
}

void resolver_map(struct resolver *resolver, const struct mapping_event *mapping)
{
	resolver_limit_open_files(resolver);
	struct modules *modules = &resolver->modules;
	struct process *process = processes_get(&resolver->processes, mapping->pid);
	bool is_kernel = mapping->pid == KERNEL_PID;
	struct code_mapping code = {mapping->path, mapping->build_id, mapping->start, mapping->size,
				    mapping->offset};
	if (is_kernel && mapping->placement == PLACED_AT_OFFSET) {
		symbolizer_map(&modules->all.data[LINUX_MODULE].symbolizer, &code);
		address_space_add(&process->space, place_as_it_ran(mapping, LINUX_MODULE));
	} else if (is_announcement(modules->options.symbol_sources, mapping->path)) {
		uint32_t module = jit_module_of(modules, process);
		symbolizer_map(&modules->all.data[module].symbolizer, &code);
	} else if (address_space_add(&process->space, mapping_for(modules, process, mapping)) || is_kernel) {
		processes_new_generation(&resolver->processes, process);
	}
	if (modules->options.live && !is_kernel && scripts_map(&resolver->scripts, process, mapping->start))
		processes_new_generation(&resolver->processes, process);
}

void resolver_unmap(struct resolver *resolver, int32_t pid, uint64_t start, uint64_t end)
{
	struct process *process = processes_get(&resolver->processes, pid);
	if (address_space_remove(&process->space, start, end))
		processes_new_generation(&resolver->processes, process);
}

void resolver_fork(struct resolver *resolver, int32_t parent_pid, int32_t parent_tid, int32_t pid,
		   int32_t tid)
{
	processes_fork(&resolver->processes, parent_pid, parent_tid, pid, tid);
}

void resolver_exec(struct resolver *resolver, int32_t pid)
{
	processes_exec(&resolver->processes, pid);
}

void resolver_rename(struct resolver *resolver, int32_t pid, int32_t tid, struct str name)
{
	processes_rename(&resolver->processes, pid, tid, builder_string(resolver->builder, name));
}

void resolver_exit(struct resolver *resolver, int32_t pid, int32_t tid)
{
	processes_exit(&resolver->processes, pid, tid);
}

void resolver_describe_process(struct resolver *resolver, const struct process_event *event)
{
	struct builder *builder = resolver->builder;
	struct process *process = processes_get(&resolver->processes, event->pid);
	struct process_info *info = &process->info;
	info->parent_pid = event->parent_pid ? event->parent_pid : info->parent_pid;
	info->start = event->start ? event->start : info->start;
	info->end = event->end ? event->end : info->end;
	info->command = event->command.len ? builder_string(builder, event->command) : info->command;
	info->cgroup = event->cgroup.len ? builder_string(builder, event->cgroup) : info->cgroup;
	if (process->entry)
		builder->profile->processes.data[process->entry] = *info;
	else if (event->command.len)
		process->entry = builder_process(builder, *info);
}

bool resolver_is_mapped(struct resolver *resolver, int32_t pid, uint64_t address)
{
	return address_space_find(&processes_get(&resolver->processes, pid)->space, address);
}

static struct str file_name(struct str path)
{
	str_strip_suffix(&path, STR(" (deleted)"));
	return str_basename(path);
}

bool resolver_has_mapping(struct resolver *resolver, const struct mapping_event *mapping)
{
	const struct address_space *space = &processes_get(&resolver->processes, mapping->pid)->space;
	for (uint64_t address = mapping->start; address < mapping->start + mapping->size;) {
		const struct mapping *known = address_space_find(space, address);
		if (!known || (!is_anonymous(mapping->path) &&
			       !str_equal(file_name(resolver->modules.all.data[known->module].path),
					  file_name(mapping->path))))
			return false;
		address = known->end;
	}
	return true;
}

struct binary *resolver_find_binary(struct resolver *resolver, int32_t pid, uint64_t address,
				    uint64_t *in_file)
{
	/* Only code is known to be mapped, and a file's variables follow its code. */
	const struct address_space *space = &processes_get(&resolver->processes, pid)->space;
	size_t after = PARTITION_POINT(i, space->mappings.len, space->mappings.data[i].start <= address);
	if (!after)
		return NULL;
	uint64_t code = space->mappings.data[after - 1].start;
	uint32_t site_id = resolver_site(resolver, pid, code);
	struct site site = resolver->modules.sites.data[site_id];
	const struct image *image = modules_image(&resolver->modules, site.module);
	*in_file = site.address + (address - code);
	for (size_t i = 0; image && i < image->segments.len; i++)
		if (*in_file - image->segments.data[i].address < image->segments.data[i].memory_size)
			return resolver->modules.all.data[site.module].binary;
	return NULL;
}

void resolver_lookup(struct resolver *resolver, int32_t pid, uint64_t address, id_vec *frames)
{
	uint32_t site = resolver_site(resolver, pid, address);
	const struct site *known = &resolver->modules.sites.data[site];
	if (!known->frame_count)
		namer_name_module(&resolver->namer, known->module);
	frames->len = 0;
	namer_add_frames(&resolver->namer, site, NO_TIME, frames);
}

static void move_counters(struct resolver *resolver)
{
	static const enum counter counters[UNWIND_METHOD_COUNT] = {
		[BY_RULE] = COUNTER_FRAMES_BY_RULE,
		[BY_EXPRESSION] = COUNTER_FRAMES_BY_EXPRESSION,
		[BY_POINTER] = COUNTER_FRAMES_BY_POINTER,
		[BY_INSTRUCTIONS] = COUNTER_FRAMES_BY_INSTRUCTIONS};
	for (size_t method = 0; method < UNWIND_METHOD_COUNT; method++) {
		resolver->builder->profile->counters[counters[method]] +=
			resolver->unwinder.frames_by[method];
		resolver->unwinder.frames_by[method] = 0;
	}
}

void resolver_flush(struct resolver *resolver)
{
	resolver_review_joins(resolver);
	namer_name_sites(&resolver->namer);
	vec_foreach (sample, &resolver->waiting)
		sample->stack = namer_stack(&resolver->namer, &resolver->stacks, sample->stack, sample->time);
	/* The samples of a whole file are handed over, so as not to stand in memory twice. */
	struct profile *profile = resolver->builder->profile;
	if (profile->samples.data) {
		vec_append(&profile->samples, resolver->waiting.data, resolver->waiting.len);
	} else {
		profile->samples.data = TAKE(resolver->waiting.data);
		profile->samples.len = profile->samples.cap = resolver->waiting.len;
		resolver->waiting.cap = 0;
	}
	resolver->waiting.len = 0;
	move_counters(resolver);
}

void resolver_mark_mapped(struct resolver *resolver)
{
	struct modules *modules = &resolver->modules;
	vec_foreach (process, &resolver->processes.all) {
		modules->all.data[process->jit_module].is_recent = true;
		vec_foreach (mapping, &process->space.mappings)
			modules->all.data[mapping->module].is_recent = true;
	}
}

void resolver_limit_open_files(struct resolver *resolver)
{
	struct modules *modules = &resolver->modules;
	if (modules->open_count <= resolver->open_allowed)
		return;
	resolver_flush(resolver);
	resolver_mark_mapped(resolver);
	vec_foreach (module, &modules->all) {
		if (!module->is_recent && module->is_open && module->kind != CODE_KERNEL) {
			warn_about_module(resolver->builder, module);
			modules_close(modules, module);
		}
		module->is_recent = false;
	}
	/* The step grows, or thousands of modules that stay mapped would be swept over and over. */
	size_t step = MAX(OPEN_MODULES_STEP, modules->open_count / 8);
	resolver->open_allowed = MAX(modules->open_count + step, OPEN_MODULES);
}

static void end_profile(struct resolver *resolver, bool may_download)
{
	resolver_flush(resolver);
	if (resolver->modules.options.live)
		add_late_names(&resolver->namer, may_download);
	vec_foreach (module, &resolver->modules.all)
		warn_about_module(resolver->builder, module);
	dead_ends_describe(&resolver->derivations, &resolver->namer);
	scripts_warn(&resolver->scripts);
	warn_about_missing_names(resolver->builder, &resolver->modules);
}

void resolver_finish(struct resolver *resolver)
{
	end_profile(resolver, true);
}

void resolver_end_profile(struct resolver *resolver)
{
	end_profile(resolver, false);
}
