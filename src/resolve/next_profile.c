/* Going on into another profile: what the resolver forgets, so that its memory stays flat, and what it
 * carries over. */
#include "resolve/resolver.h"
#include "resolve/state.h"

/* A handle's stack is named by now, so it goes on as sites that stand for those very frames. */
static void carry(struct resolver *resolver, const struct profile *old, struct stack_handle *handle)
{
	stacks_frames(&old->stacks, handle->stack, &resolver->chain);
	handle->stack = EMPTY_STACK;
	vec_foreach (frame, &resolver->chain) {
		uint32_t site = namer_marker_site(&resolver->namer,
						  builder_copy_frame(resolver->builder, old, *frame));
		handle->stack = stacks_add(&resolver->stacks, handle->stack, site);
	}
	handle->thread = builder_copy_thread(resolver->builder, old, handle->thread);
	handle->join = resolver->first_join - 1;
	handle->profile = resolver->profiles;
}

static void copy_names(struct processes *processes, struct builder *builder, const struct profile *old)
{
	vec_foreach (process, &processes->all) {
		process->name = builder_copy_string(builder, old, process->name);
		process->info = builder_copy_process_info(builder, old, process->info);
		process->entry = 0;
	}
	vec_foreach (task, &processes->tasks) {
		task->name = builder_copy_string(builder, old, task->name);
		task->thread = 0;
		task_forget_stacks(task);
	}
}

struct profile *resolver_next_profile(struct resolver *resolver, const struct builder_mark *mark,
				      const stack_handle_list *kept)
{
	/* Each is taken once, however often it is listed. */
	AUTO_VEC stack_handle_list named = {0};
	vec_foreach (handle, kept) {
		if ((*handle)->profile != resolver->profiles)
			continue;
		(*handle)->stack =
			namer_stack(&resolver->namer, &resolver->stacks, (*handle)->stack, NO_TIME);
		(*handle)->profile = NO_ID;
		vec_push(&named, *handle);
	}
	struct profile *old = builder_renew(resolver->builder, mark);
	resolver->profiles++;
	resolver_deinit_stacks(resolver);
	scripts_forget_sites(&resolver->scripts);
	processes_drop_gone(&resolver->processes, resolver->modules.options.live);
	copy_names(&resolver->processes, resolver->builder, old);
	resolver_mark_mapped(resolver);
	modules_renew(&resolver->modules);
	resolver_init_stacks(resolver);
	vec_foreach (handle, &named)
		carry(resolver, old, *handle);
	return old;
}
