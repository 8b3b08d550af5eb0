/* From a raw sample to a stack of sites. */
#include "resolve/resolver.h"
#include "resolve/stacks/tail_calls.h"
#include "resolve/state.h"

/* Joins are remembered beyond a flush, for the handles that are still held. */
#define MOST_JOINS_KEPT 4096

/* The context of a code_map. */
struct lookup {
	struct modules *modules;
	const struct process *process;
	struct scripts *scripts; /* only for unwinding */
};

static bool find_site(void *context, uint64_t address, struct code *code)
{
	const struct lookup *lookup = context;
	struct mapping *mapping = address_space_find(&lookup->process->space, address);
	bool is_kernel = lookup->process->pid == KERNEL_PID;
	code->site =
		mapping ? modules_site_in(lookup->modules, &lookup->process->space, mapping, address)
			: modules_site(lookup->modules, is_kernel ? LINUX_MODULE : UNKNOWN_MODULE, address);
	return mapping || is_kernel;
}

static bool find_site_and_rule(void *context, uint64_t address, struct code *code)
{
	if (!find_site(context, address, code))
		return false;
	const struct lookup *lookup = context;
	if (scripts_claim(lookup->process, address))
		code->rule = (struct rule){.kind = RULE_RUNTIME};
	else
		*code = modules_code(lookup->modules, code->site);
	return true;
}

static enum step_result step_in_runtime(void *context, struct runtime_step *step)
{
	const struct lookup *lookup = context;
	return scripts_step(lookup->scripts, lookup->process, step);
}

/* Its entries in the cache have no rules, so they take the odd generations. */
static struct code_map map_of_sites(struct lookup *lookup)
{
	return (struct code_map){find_site, lookup, .generation = lookup->process->generation + 1};
}

uint32_t resolver_site(struct resolver *resolver, int32_t pid, uint64_t address)
{
	struct lookup lookup = {&resolver->modules, processes_get(&resolver->processes, pid), NULL};
	struct code_map map = map_of_sites(&lookup);
	return unwinder_site(&resolver->unwinder, address, &map);
}

static void extend_by_frame(struct resolver *resolver, struct stack_path *path, uint32_t frame)
{
	uint32_t site = namer_marker_site(&resolver->namer, frame);
	stack_path_extend(path, &resolver->stacks, &site, 1);
}

static void start_path(struct resolver *resolver, struct stack_path *path, enum stack_end end)
{
	path->depth = 0;
	if (stack_end_status(end) != STATUS_TRUNCATED)
		return;
	uint32_t root = builder_truncated_stack(resolver->builder);
	extend_by_frame(resolver, path, resolver->builder->profile->stacks.data[root].frame);
}

static void extend_by_chain(struct resolver *resolver, struct stack_path *path, const struct process *process,
			    struct address_chain chain)
{
	struct lookup lookup = {&resolver->modules, process, NULL};
	struct code_map map = map_of_sites(&lookup);
	vec_reserve(&resolver->chain, chain.len);
	for (size_t i = 0; i < chain.len; i++)
		resolver->chain.data[i] =
			unwinder_site(&resolver->unwinder, chain.addresses[i] - (i > 0), &map);
	stack_path_extend(path, &resolver->stacks, resolver->chain.data, chain.len);
	resolver->builder->profile->counters[COUNTER_FRAMES_BY_CHAIN] += chain.len;
}

/* A function that has its return address in the link register has no frame record, so the chain of frame
 * pointers leaves out its caller. */
static void extend_by_user_chain(struct resolver *resolver, struct stack_path *path,
				 const struct process *process, const struct raw_sample *sample)
{
	const struct cpu *cpu = resolver->modules.cpu;
	struct address_chain chain = sample->user;
	AUTO_VEC u64_vec completed = {0};
	if (sample->link_register && chain.len && cpu) {
		struct rule rule = modules_code(&resolver->modules,
						resolver_site(resolver, sample->pid, chain.addresses[0]))
					   .rule;
		if (rule.kind == RULE_OFFSETS && !rule.return_slot) {
			vec_push(&completed, chain.addresses[0]);
			vec_push(&completed, sample->link_register & cpu->code_address_mask);
			vec_append(&completed, chain.addresses + 1, chain.len - 1);
			chain = (struct address_chain){completed.data, completed.len};
		}
	}
	extend_by_chain(resolver, path, process, chain);
}

static enum stack_end try_join(struct resolver *resolver, const struct join_subject *subject,
			       enum stack_end end)
{
	struct unwinder *unwinder = &resolver->unwinder;
	struct join join = {.end = end};
	size_t copied = unwinder->sites.len;
	if (!joiner_complete(&resolver->joiner, unwinder, subject, &join.evidence))
		return end;
	join.joined_frames = (uint32_t)(unwinder->sites.len - copied);
	vec_push(&resolver->joins, join);
	return END_JOINED;
}

/* Leaves the frames in the unwinder. */
static enum stack_end unwind_sample(struct resolver *resolver, struct task *task,
				    const struct raw_sample *sample)
{
	struct unwinder *unwinder = &resolver->unwinder;
	struct process *process = &resolver->processes.all.data[task->process];
	const struct snapshot *snapshot = sample->snapshot;
	unwinder->sites.len = 0;
	/* The old program has gone, and the new one has not started. */
	if (process->is_in_exec && sample->kernel.len && !address_space_find(&process->space, snapshot->pc))
		return END_KERNEL_ONLY;
	process->is_in_exec = false;

	struct lookup lookup = {&resolver->modules, process, &resolver->scripts};
	scripts_begin_sample(process, sample->tid, sample->time + resolver->modules.options.clock_offset);
	const struct cpu *cpu = resolver->modules.cpu;
	if (!cpu || (snapshot->is_32_bit && !cpu->narrow)) {
		vec_push(&unwinder->sites, resolver_site(resolver, sample->pid, snapshot->pc));
		return END_OTHER_CPU;
	}
	struct snapshot narrow;
	if (snapshot->is_32_bit) {
		narrow = cpu_narrow_snapshot(cpu, snapshot);
		snapshot = &narrow;
		cpu = cpu->narrow;
	}
	struct code_map map = {find_site_and_rule, &lookup, process->generation, step_in_runtime,
			       derivations_analyst(&resolver->derivations)};
	resolver->derivations.tid = sample->tid;
	resolver->derivations.time = sample->time;
	enum stack_end end = unwind_along(unwinder, cpu, snapshot, &map, &task->trail);
	if (end == END_NO_RULE)
		derivations_count_dead_end(&resolver->derivations, vec_last(&unwinder->sites),
					   unwinder->obstacle);
	const struct stack_piece *last =
		snapshot->piece_count ? &snapshot->pieces[snapshot->piece_count - 1] : NULL;
	struct join_subject subject = {sample->tid, sample->time, &task->path, &map,
				       last ? last->address + last->bytes.len : 0};
	if (snapshot->is_costly && end == END_COMPLETE)
		joiner_learn(&resolver->joiner, unwinder, &subject);
	bool ran_out = end == END_COPY_EXHAUSTED || end == END_UNREADABLE;
	return snapshot->may_join && ran_out ? try_join(resolver, &subject, end) : end;
}

static uint32_t thread_of(struct resolver *resolver, struct task *task, const struct raw_sample *sample)
{
	struct builder *builder = resolver->builder;
	struct process *process = &resolver->processes.all.data[task->process];
	if (!process->name && sample->pid == 0)
		process->name = builder_string(builder, STR("swapper"));
	/* A live process may yet be described, and its samples until then must lead to the same entry. */
	if (!process->entry &&
	    (resolver->modules.options.live || process->info.command || process->info.cgroup))
		process->entry = builder_process(builder, process->info);
	const struct thread *known = &builder->profile->threads.data[task->thread];
	if (!task->thread || known->process_name != process->name || known->process != process->entry)
		task->thread = builder_thread(builder,
					      (struct thread){.pid = sample->pid,
							      .tid = sample->tid,
							      .name = task->name ? task->name : process->name,
							      .process_name = process->name,
							      .process = process->entry});
	return task->thread;
}

/* Frames that were inferred make a whole stack count as joined, though nothing can withdraw them. */
static enum stack_end add_script_frames(struct resolver *resolver, const struct process *process,
					const struct raw_sample *sample, enum stack_end end)
{
	struct native_stack stack = {.is_whole = stack_end_status(end) != STATUS_TRUNCATED,
				     .tid = sample->tid,
				     .time = sample->time + resolver->modules.options.clock_offset,
				     .cpu = resolver->modules.cpu,
				     .snapshot = sample->snapshot,
				     .payload = sample->script_payload};
	uint32_t none = 0, *joined = end == END_JOINED ? &vec_last(&resolver->joins).joined_frames : &none;
	enum script_outcome outcome =
		scripts_weave(&resolver->scripts, process, &resolver->unwinder, stack, joined);
	bool is_inferred = outcome >= SCRIPT_INFERRED && resolver->scripts.woven.len && !stack.payload.len;
	return is_inferred && end == END_COMPLETE ? END_JOINED : end;
}

static void extend_by_unwound(struct resolver *resolver, struct stack_path *path, const id_vec *sites,
			      const struct raw_sample *sample)
{
	size_t replaced =
		sample->precise_address && sites->len && sites->data[0] == resolver->unwinder.sites.data[0];
	stack_path_extend(path, &resolver->stacks, replaced ? sites->data + 1 : sites->data,
			  sites->len - replaced);
	if (!replaced)
		return;
	uint32_t site = resolver_site(resolver, sample->pid, sample->precise_address);
	stack_path_extend(path, &resolver->stacks, &site, 1);
}

struct stack_handle resolver_unwind(struct resolver *resolver, const struct raw_sample *sample)
{
	resolver_limit_open_files(resolver);
	struct task *task = processes_task(&resolver->processes, sample->pid, sample->tid);
	const struct process *process = &resolver->processes.all.data[task->process];
	struct stack_path *path = &task->path;

	enum stack_end end = sample->snapshot ? unwind_sample(resolver, task, sample) : sample->end;
	bool has_join = sample->snapshot && end == END_JOINED;
	const id_vec *sites = &resolver->unwinder.sites;
	if (sample->snapshot && process->runtimes && sites->len) {
		end = add_script_frames(resolver, process, sample, end);
		sites = &resolver->scripts.stack;
	}
	if (sample->snapshot && sample->restores_tail_callers) {
		restore_tail_callers(&resolver->modules, sites, &resolver->chain);
		sites = &resolver->chain;
	}
	start_path(resolver, path, end);
	if (sample->root_marker)
		extend_by_frame(resolver, path, sample->root_marker);
	if (sample->snapshot)
		extend_by_unwound(resolver, path, sites, sample);
	else
		extend_by_user_chain(resolver, path, process, sample);
	extend_by_chain(resolver, path, &resolver->processes.all.data[KERNEL_PROCESS], sample->kernel);
	if (sample->leaf_marker)
		extend_by_frame(resolver, path, sample->leaf_marker);

	/* A stack that came joined has no join here, and takes a number that is long past. */
	uint32_t join = resolver->first_join - 1 + (has_join ? (uint32_t)resolver->joins.len : 0);
	return (struct stack_handle){end, stack_path_end(path), thread_of(resolver, task, sample), join,
				     resolver->profiles};
}

struct stack_place resolver_name_stack(struct resolver *resolver, struct stack_handle stack, int64_t time)
{
	struct namer *namer = &resolver->namer;
	if (stack.stack >= namer->stack_of.len || namer->stack_of.data[stack.stack] == NO_ID)
		namer_name_sites(namer);
	return (struct stack_place){namer_stack(namer, &resolver->stacks, stack.stack, time), stack.thread};
}

uint64_t resolver_stack_base(const struct resolver *resolver)
{
	return resolver->unwinder.places.len ? vec_last(&resolver->unwinder.places).sp : 0;
}

struct stack_handle resolver_lend_stack(struct resolver *resolver, struct stack_handle stack, int32_t pid,
					int32_t tid)
{
	stack.thread = thread_of(resolver, processes_task(&resolver->processes, pid, tid),
				 &(struct raw_sample){.pid = pid, .tid = tid});
	return stack;
}

struct stack_handle resolver_mark_stack(struct resolver *resolver, struct stack_handle stack, uint32_t frame)
{
	stack.stack = stacks_add(&resolver->stacks, stack.stack, namer_marker_site(&resolver->namer, frame));
	return stack;
}

static void add_last(struct resolver *resolver)
{
	size_t index = vec_push(&resolver->waiting, resolver->last);
	uint32_t join = resolver->last_stack.join - resolver->first_join;
	if (resolver->last_stack.end == END_JOINED && join < resolver->joins.len)
		vec_push(&resolver->joined_samples, (struct joined_sample){index, join});
}

void resolver_add_at(struct resolver *resolver, struct stack_handle stack, const struct raw_sample *sample)
{
	/* The weight of a handle that was not kept into this profile still counts. */
	if (stack.profile != resolver->profiles) {
		struct stack_path path = {0};
		start_path(resolver, &path, END_CUT);
		stack = (struct stack_handle){END_CUT, stack_path_end(&path), .profile = resolver->profiles};
		vec_deinit(&path.steps);
	}
	resolver->last_stack = stack;
	resolver->last = (struct sample){.time = sample->time,
					 .weight = sample->weight,
					 .stack = stack.stack,
					 .thread = stack.thread,
					 .labels = sample->labels,
					 .metric = sample->metric,
					 .cpu = sample->cpu < NO_CPU ? sample->cpu : NO_CPU,
					 .end = stack.end};
	builder_set_count(resolver->builder, &resolver->last, sample->count ? sample->count : 1);
	add_last(resolver);
}

enum stack_end resolver_add_sample(struct resolver *resolver, const struct raw_sample *sample)
{
	struct stack_handle stack = resolver_unwind(resolver, sample);
	resolver_add_at(resolver, stack, sample);
	return stack.end;
}

void resolver_repeat_sample(struct resolver *resolver, uint32_t metric, int64_t weight)
{
	resolver->last.metric = metric;
	resolver->last.weight = weight;
	add_last(resolver);
}

void resolver_scale_waiting(struct resolver *resolver, uint32_t metric, double factor)
{
	vec_foreach (sample, &resolver->waiting)
		if (sample->metric == metric)
			sample->weight = (int64_t)((double)sample->weight * factor);
}

void resolver_review_joins(struct resolver *resolver)
{
	struct stack_path path = {0};
	id_vec *sites = &resolver->chain;
	vec_foreach (joined, &resolver->joined_samples) {
		const struct join *join = &resolver->joins.data[joined->join];
		if (joiner_upholds(&resolver->joiner, join->evidence))
			continue;
		struct sample *sample = &resolver->waiting.data[joined->index];
		stacks_frames(&resolver->stacks, sample->stack, sites);
		start_path(resolver, &path, join->end);
		for (size_t i = join->joined_frames; i < sites->len; i++)
			stack_path_extend(&path, &resolver->stacks, &sites->data[i], 1);
		sample->stack = stack_path_end(&path);
		sample->end = join->end;
	}
	vec_deinit(&path.steps);
	resolver->joined_samples.len = 0;
	if (resolver->joins.len > MOST_JOINS_KEPT || joiner_is_full(&resolver->joiner)) {
		resolver->first_join += (uint32_t)resolver->joins.len;
		resolver->joins.len = 0;
		joiner_trim(&resolver->joiner);
	}
}
