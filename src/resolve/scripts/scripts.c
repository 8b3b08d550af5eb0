#include "resolve/scripts/scripts.h"

#include <inttypes.h>
#include <sys/param.h>

/* A few are always missed: those of the moment at which a process starts or ends. */
#define LEAST_MISSES_TOLD 20
#define SAMPLES_PER_MISS_TOLD 20

void scripts_init(struct scripts *scripts, struct namer *namer)
{
	*scripts = (struct scripts){.namer = namer};
	script_frames_init(&scripts->frames);
}

void scripts_forget_sites(struct scripts *scripts)
{
	struct script_sites *sites = &scripts->sites;
	vec_deinit(&sites->of_frames);
	map_deinit(&sites->pairs_by_parts);
	vec_deinit(&sites->parts_of_pairs);
	vec_deinit(&sites->tallies);
}

void scripts_deinit(struct scripts *scripts)
{
	scripts_forget_sites(scripts);
	script_frames_deinit(&scripts->frames);
	vec_deinit(&scripts->stack);
	vec_deinit(&scripts->natives);
	vec_deinit(&scripts->woven);
}

static void request_probe(const struct scripts *scripts, const struct runtime_process *runtime, int32_t tid)
{
	const struct runtime_file *file = runtime->file;
	if (scripts->prober.request && file->runtime->probe && !file->problem)
		scripts->prober.request(scripts->prober.context, tid, file->runtime->probe(runtime->state));
}

bool scripts_map(struct scripts *scripts, struct process *process, uint64_t address)
{
	struct modules *modules = scripts->namer->modules;
	struct mapping *mapping = address_space_find(&process->space, address);
	struct code_module *module = mapping ? &modules->all.data[mapping->module] : NULL;
	if (!module || !module->binary || !modules->cpu)
		return false;
	if (!module->has_sought_runtime)
		module->runtime = runtime_recognize(binary_image(module->binary));
	module->has_sought_runtime = true;
	if (!module->runtime)
		return false;
	modules_place(modules, &process->space, mapping);
	if (mapping->module == UNKNOWN_MODULE)
		return false;
	for (const struct runtime_process *known = process->runtimes; known; known = known->next)
		if (known->module == mapping->module)
			return false;
	module->is_plumbing = module->runtime->is_plumbing;
	struct runtime_process *runtime =
		runtime_process_create(module->runtime, mapping->bias, process->pid, &scripts->frames);
	runtime->module = mapping->module;
	runtime->next = process->runtimes;
	process->runtimes = runtime;
	scripts->has_runtimes = true;
	request_probe(scripts, runtime, process->pid);
	return true;
}

void scripts_begin_sample(struct process *process, int32_t tid, int64_t time)
{
	for (struct runtime_process *runtime = process->runtimes; runtime; runtime = runtime->next) {
		runtime->outcome = SCRIPT_ABSENT;
		memory_begin_sample(&runtime->memory, tid, time);
	}
}

static struct code_place locate(void *context, const struct runtime_process *runtime, uint64_t address)
{
	const struct process *process = context;
	const struct mapping *mapping = address_space_find(&process->space, address);
	if (!mapping)
		return (struct code_place){0};
	return (struct code_place){process->jit_module && mapping->module == process->jit_module,
				   mapping->module == runtime->module ? address - mapping->bias : 0};
}

static struct runtime_process *claimant(const struct process *process, uint64_t address)
{
	for (struct runtime_process *runtime = process->runtimes; runtime; runtime = runtime->next) {
		const struct runtime_file *file = runtime->file;
		runtime->locator = (struct code_locator){locate, (void *)process};
		if (file->runtime->claims && !file->problem &&
		    file->runtime->claims(runtime, runtime_locate(runtime, address)))
			return runtime;
	}
	return NULL;
}

bool scripts_claim(const struct process *process, uint64_t address)
{
	return claimant(process, address);
}

static uint64_t parts_of(const struct scripts *scripts, uint32_t site)
{
	const u64_vec *parts = &scripts->sites.parts_of_pairs;
	return site < parts->len && parts->data[site] ? parts->data[site] : site;
}

static uint32_t pair_site(struct scripts *scripts, uint32_t frame, uint32_t host)
{
	struct script_sites *sites = &scripts->sites;
	uint32_t *site = map_slot(&sites->pairs_by_parts, id_pair(frame, host));
	if (*site == NO_ID) {
		__auto_type all = &scripts->namer->modules->sites;
		*site = (uint32_t)vec_push(all, all->data[host]);
		vec_resize(&sites->parts_of_pairs, *site + 1, 0);
		vec_last(&sites->parts_of_pairs) = id_pair(frame, host);
	}
	return *site;
}

enum step_result scripts_step(struct scripts *scripts, const struct process *process,
			      struct runtime_step *step)
{
	uint32_t host = (uint32_t)parts_of(scripts, step->site), frame = 0;
	struct runtime_process *runtime = claimant(process, step->machine->pc - !step->is_stopped);
	if (!runtime)
		return STEP_DECLINED;
	enum step_result result = runtime->file->runtime->step(runtime->state, step, &frame);
	if (frame)
		step->site = pair_site(scripts, frame, host);
	return result;
}

static uint32_t intern(const struct scripts *scripts, uint32_t string)
{
	return builder_string(scripts->namer->builder, scripts->frames.strings.items.data[string]);
}

static uint32_t site_of_frame(struct scripts *scripts, uint32_t id)
{
	id_vec *sites = &scripts->sites.of_frames;
	if (id >= sites->len)
		vec_resize(sites, scripts->frames.frames.len, 0);
	if (sites->data[id])
		return sites->data[id] - 1;
	struct builder *builder = scripts->namer->builder;
	const struct script_frame *found = &scripts->frames.frames.data[id];
	const struct script_function *source = &scripts->frames.functions.data[found->function];
	struct function function = {
		.name = intern(scripts, source->name),
		.linkage_name = intern(scripts, source->signature),
		.module =
			builder_module(builder, scripts->frames.strings.items.data[source->module], STR("")),
		.file = intern(scripts, source->file),
		.line = source->line,
		.is_local = source->is_local};
	struct frame frame = {.function = builder_function(builder, function),
			      .file = function.file,
			      .line = found->line,
			      .kind = (uint8_t)source->kind,
			      .inlined = found->inlined_into != 0,
			      .plumbing = source->is_plumbing};
	sites->data[id] = namer_marker_site(scripts->namer, builder_frame(builder, frame)) + 1;
	return sites->data[id] - 1;
}

static void add_frame(struct scripts *scripts, uint32_t frame)
{
	for (; frame; frame = scripts->frames.frames.data[frame].inlined_into)
		vec_push(&scripts->stack, site_of_frame(scripts, frame));
}

/* Such a frame is a name for its host. */
static bool is_stub(const struct script_frames *frames, uint32_t frame)
{
	return frames->functions.data[frames->frames.data[frame].function].kind == FRAME_JIT;
}

static void ask_to_weave(struct scripts *scripts, struct runtime_process *runtime,
			 const struct unwinder *unwinder, struct native_stack sample)
{
	const struct site *sites = scripts->namer->modules->sites.data;
	vec_resize(&scripts->natives, unwinder->sites.len, 0);
	for (size_t i = 0; i < unwinder->sites.len; i++) {
		const struct site *site = &sites[unwinder->sites.data[i]];
		scripts->natives.data[i] =
			(struct native_frame){i < unwinder->places.len ? unwinder->places.data[i].sp : 0,
					      site->module == runtime->module ? site->address : 0};
	}
	sample.frames = scripts->natives.data;
	sample.len = scripts->natives.len;
	runtime->file->runtime->weave(runtime->state, &sample, &scripts->woven);
	if (!sample.payload.len)
		request_probe(scripts, runtime, sample.tid);
}

static void count_outcome(struct scripts *scripts, const struct runtime_process *runtime)
{
	const struct runtime_file *file = runtime->file;
	vec_foreach (tally, &scripts->sites.tallies) {
		if (tally->file.problem == file->problem &&
		    strcmp(tally->file.description, file->description) == 0) {
			tally->outcomes[runtime->outcome]++;
			return;
		}
	}
	vec_push(&scripts->sites.tallies, (struct runtime_tally){.file = *file});
	vec_last(&scripts->sites.tallies).outcomes[runtime->outcome]++;
	builder_property(scripts->namer->builder, STR("runtime"), str_from(file->description));
	if (file->runtime->caveat && !file->problem)
		builder_property(scripts->namer->builder, STR("note"), str_from(file->runtime->caveat));
}

enum script_outcome scripts_weave(struct scripts *scripts, const struct process *process,
				  const struct unwinder *unwinder, struct native_stack sample,
				  uint32_t *outer)
{
	enum script_outcome outcome = SCRIPT_ABSENT;
	scripts->woven.len = scripts->stack.len = 0;
	for (struct runtime_process *runtime = process->runtimes; runtime; runtime = runtime->next) {
		if (runtime->file->runtime->weave && !runtime->file->problem && !scripts->woven.len)
			ask_to_weave(scripts, runtime, unwinder, sample);
		count_outcome(scripts, runtime);
		outcome = MAX(outcome, runtime->outcome);
		scripts->was_late |= runtime->memory.was_late;
	}
	size_t count = unwinder->sites.len, next = 0, inner = 0;
	for (size_t i = 0; i <= count; i++) {
		for (; next < scripts->woven.len && scripts->woven.data[next].host <= i; next++)
			add_frame(scripts, scripts->woven.data[next].frame);
		if (i == count)
			break;
		uint64_t parts = parts_of(scripts, unwinder->sites.data[i]);
		add_frame(scripts, (uint32_t)(parts >> 32));
		if (!is_stub(&scripts->frames, (uint32_t)(parts >> 32)))
			vec_push(&scripts->stack, (uint32_t)parts);
		inner = i + *outer < count ? scripts->stack.len : inner;
	}
	*outer = *outer ? (uint32_t)(scripts->stack.len - inner) : 0;
	/* Generated code between the frames of a script is the runtime's, and needs no names of its own. */
	if (process->jit_module && process->runtimes && !process->runtimes->file->problem)
		scripts->namer->modules->all.data[process->jit_module].is_plumbing = all_is_plumbing;
	return outcome;
}

void scripts_warn(const struct scripts *scripts)
{
	struct builder *builder = scripts->namer->builder;
	vec_foreach (tally, &scripts->sites.tallies) {
		const struct runtime_file *file = &tally->file;
		const uint64_t *counts = tally->outcomes;
		uint64_t missed = counts[SCRIPT_MISSED],
			 all = missed + counts[SCRIPT_READ] + counts[SCRIPT_INFERRED];
		if (file->problem)
			builder_warn(builder, "%s: %s, so its stacks have native frames only",
				     file->description, file->problem);
		else if (missed >= LEAST_MISSES_TOLD && missed * SAMPLES_PER_MISS_TOLD >= all)
			builder_warn(builder,
				     "%s: %s frames are missing or [unknown] in %" PRIu64 " of %" PRIu64
				     " samples%s",
				     file->description, file->runtime->language, missed, all,
				     counts[SCRIPT_INFERRED] > counts[SCRIPT_READ]
					     ? "; record with sudo, which copies them at each sample"
					     : ": its memory was read too late, or did not check out");
	}
}
