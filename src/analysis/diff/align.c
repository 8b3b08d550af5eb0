#include "analysis/diff/align.h"

#include <sys/param.h>

#include "base/map.h"
#include "profile/names.h"

static uint32_t innermost_name(const struct profile *profile, uint32_t stack)
{
	return profile->functions.data[profile->frames.data[profile->stacks.data[stack].frame].function].name;
}

static bool knows_threads(const struct profile *profile)
{
	vec_foreach (thread, &profile->threads)
		if (thread->name || thread->tid != NO_PID)
			return true;
	return false;
}

/* Whether the outermost functions of `other` stand second in the profile's stacks more often than first. */
static bool has_thread_frames(const struct profile *profile, const struct profile *other)
{
	SCOPED(strset_deinit) struct strset outermost = {0};
	for (uint32_t id = 1; id < other->stacks.len; id++)
		if (other->stacks.data[id].parent == EMPTY_STACK)
			strset_add(&outermost, name_shorten(profile_str(other, innermost_name(other, id))));
	const struct stack *stacks = profile->stacks.data;
	AUTO(free) int *votes = xcalloc(profile->stacks.len, sizeof *votes);
	for (uint32_t id = 1; id < profile->stacks.len; id++) {
		uint32_t parent = stacks[id].parent;
		votes[id] = votes[parent];
		if (parent != EMPTY_STACK && stacks[parent].parent != EMPTY_STACK)
			continue;
		struct str name = name_shorten(profile_str(profile, innermost_name(profile, id)));
		if (strset_find(&outermost, name) != NO_ID)
			votes[id] += parent == EMPTY_STACK ? -1 : 1;
	}
	cost_t sum = 0;
	vec_foreach (sample, &profile->samples)
		sum += votes[sample->stack] * cost_abs(sample->weight);
	return sum > 0;
}

/* "worker-12/13" is the thread "worker". */
static struct str without_ids(struct str label)
{
	const char *dash = str_find_last_char(label, '-');
	struct str ids = dash ? str_between(dash + 1, str_end(label)) : STR("");
	uint64_t id;
	str_split(&ids, '/');
	return str_to_u64(ids, &id) ? str_between(label.ptr, dash) : label;
}

static uint32_t thread_named(struct profile *profile, struct map *threads, struct str label)
{
	uint32_t name = strset_add(&profile->strings, without_ids(label));
	uint32_t *thread = map_slot(threads, name);
	if (*thread == NO_ID)
		*thread = (uint32_t)vec_push(&profile->threads,
					     (struct thread){.pid = NO_PID, .tid = NO_PID, .name = name});
	return *thread;
}

bool align_thread_frames(struct profile *profile, const struct profile *other)
{
	if (knows_threads(profile) || !knows_threads(other) || profile->edges.len ||
	    !has_thread_frames(profile, other))
		return false;
	SCOPED(map_deinit) struct map threads = {0};
	struct stacks lifted;
	stacks_init(&lifted);
	AUTO(free) struct place {
		uint32_t thread, stack;
	} *places = xcalloc(profile->stacks.len, sizeof *places);
	for (uint32_t id = 1; id < profile->stacks.len; id++) {
		struct stack stack = profile->stacks.data[id];
		places[id] = places[stack.parent];
		if (stack.parent == EMPTY_STACK)
			places[id].thread = thread_named(profile, &threads,
							 profile_str(profile, innermost_name(profile, id)));
		else
			places[id].stack = stacks_add(&lifted, places[id].stack, stack.frame);
	}
	vec_foreach (sample, &profile->samples) {
		sample->thread = places[sample->stack].thread;
		sample->stack = places[sample->stack].stack;
	}
	stacks_deinit(&profile->stacks);
	profile->stacks = lifted;
	return true;
}

/* "libfoo.so" for "libfoo.so+0x3a40"; empty for any other kind of name. */
static struct str module_of_unnamed(struct str name)
{
	const char *plus = str_find_last_char(name, '+');
	struct str offset = plus ? str_between(plus, str_end(name)) : STR("");
	uint64_t address;
	return str_strip_prefix(&offset, STR("+0x")) && str_to_hex(offset, &address)
		       ? str_between(name.ptr, plus)
		       : STR("");
}

/* The build id of the module of that file name, or NULL if the profile does not say. */
static const char *build_of(const struct profile *profile, struct str name)
{
	for (uint32_t i = 0; i < profile->modules.len; i++)
		if (profile->modules.data[i].build_id &&
		    str_equal(str_from(profile_module_name(profile, i)), name))
			return profile_string(profile, profile->modules.data[i].build_id);
	return NULL;
}

static bool builds_differ(struct profile *const *profiles, size_t count, struct str module)
{
	const char *known = NULL;
	for (size_t i = 0; i < count; i++) {
		const char *build = build_of(profiles[i], module);
		/* Old versions of perf pad a short id with zeros. */
		if (build && known && strncmp(build, known, MIN(strlen(build), strlen(known))) != 0)
			return true;
		known = build ? build : known;
	}
	return false;
}

void align_find_rebuilt(struct profile *const *profiles, size_t count, struct strset *rebuilt)
{
	SCOPED(strset_deinit) struct strset candidates = {0};
	for (size_t i = 0; i < count; i++)
		vec_foreach (function, &profiles[i]->functions)
			if (function->module)
				strset_add(&candidates,
					   module_of_unnamed(profile_str(profiles[i], function->name)));
	vec_foreach (module, &candidates.items)
		if (module->len && builds_differ(profiles, count, *module))
			strset_add(rebuilt, *module);
}

void align_unnamed_code(struct profile *profile, const struct strset *rebuilt)
{
	vec_foreach (function, &profile->functions) {
		struct str module = module_of_unnamed(profile_str(profile, function->name));
		if (strset_find(rebuilt, module) == NO_ID)
			continue;
		AUTO(free) char *name = xasprintf("[%.*s]", STR_ARG(module));
		function->name = strset_add(&profile->strings, str_from(name));
	}
}
