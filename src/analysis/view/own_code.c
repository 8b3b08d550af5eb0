#include "analysis/view/own_code.h"

#include "base/pattern.h"

/* How much a function is the program's own. */
enum rank { RANK_MARKER, RANK_KERNEL, RANK_STANDARD, RANK_INSTALLED, RANK_PROGRAM, RANK_SCRIPT };

enum { STANDARD_MODULES, STANDARD_FILES, STANDARD_NAMES, INSTALLED_MODULES, SYSTEM_CALLS, PATTERN_COUNT };

static const char *const expressions[PATTERN_COUNT] = {
	[STANDARD_MODULES] =
		"(^|/)(lib(c|m|rt|dl|pthread|stdc\\+\\+|c\\+\\+|gcc_s|g?omp|std)|ld)[-.][^/]*$|^\\[vdso",
	[STANDARD_FILES] =
		"/include/(c\\+\\+|[^/]+-linux-[^/]+)/|^/usr/include/[^/]+$|^/rustc/|/sysdeps/|^node:|"
		"^<frozen |/lib/python[0-9.t]+/(?!(site|dist)-packages/)",
	/* What is linked in statically is known only by its name: C++, Rust, Go, Java, and libc's calls that
	   wait. */
	[STANDARD_NAMES] =
		"^<?(std|core|alloc|__gnu_cxx|parking_lot(_core)?)::|^(runtime|syscall|sync|time|os|net)\\.|"
		"^internal/|^(java|jdk|sun)\\.|^_+(GI_|IO_|libc_|gthread_|lll_|futex_|syscall)|"
		"^_*(pthread_\\w+|sem_\\w*wait\\w*|futex_\\w*wait\\w*|(clock_)?nanosleep|u?sleep|p?poll|p?"
		"select|"
		"epoll_p?wait2?|wait(pid|id|4)?|p?(read|write)v?(64)?|(recv|send)(from|to|msg)?|accept4?|"
		"connect|f(data)?sync|pause|syscall)$",
	[INSTALLED_MODULES] = "^(/usr)?/lib(32|64)?/([^/]+-linux-[^/]+/)?[^/]+\\.so",
	[SYSTEM_CALLS] = "^__(x64|ia32|arm64|do|se)_sys_|page_fault$|^do_mem_abort$",
};

struct judge {
	const struct profile *profile;
	struct pattern *patterns[PATTERN_COUNT];
	struct verdict {
		uint8_t rank; /* enum rank */
		bool is_known, is_system_call;
	} * of_function;
};

static void judge_init(struct judge *judge, const struct profile *profile)
{
	*judge = (struct judge){.profile = profile};
	judge->of_function = xcalloc(profile->functions.len, sizeof *judge->of_function);
	for (size_t i = 0; i < PATTERN_COUNT; i++)
		if (pattern_create(expressions[i], &judge->patterns[i]))
			abort();
}

static void judge_deinit(struct judge *judge)
{
	for (size_t i = 0; i < PATTERN_COUNT; i++)
		pattern_destroy(judge->patterns[i]);
	free(judge->of_function);
}

static bool matches(const struct judge *judge, size_t pattern, uint32_t string)
{
	return pattern_matches(judge->patterns[pattern], profile_str(judge->profile, string));
}

static enum rank rank_of(const struct judge *judge, const struct frame *frame)
{
	const struct function *function = &judge->profile->functions.data[frame->function];
	uint32_t path = judge->profile->modules.data[function->module].path;
	if (frame->kind == FRAME_MARKER || frame->kind == FRAME_KERNEL)
		return frame->kind == FRAME_MARKER ? RANK_MARKER : RANK_KERNEL;
	if (matches(judge, STANDARD_MODULES, path) ||
	    matches(judge, STANDARD_FILES, function->file ? function->file : frame->file))
		return RANK_STANDARD;
	/* A script may well have a function called "read". */
	bool is_script = frame->kind == FRAME_SCRIPT;
	struct str name = profile_str(judge->profile, function->name);
	if ((!is_script || str_starts_with(name, STR("j")) || str_starts_with(name, STR("sun."))) &&
	    matches(judge, STANDARD_NAMES, function->name))
		return RANK_STANDARD;
	return is_script				 ? RANK_SCRIPT
	       : matches(judge, INSTALLED_MODULES, path) ? RANK_INSTALLED
							 : RANK_PROGRAM;
}

static struct verdict judge_frame(struct judge *judge, const struct frame *frame)
{
	struct verdict *verdict = &judge->of_function[frame->function];
	if (!verdict->is_known) {
		uint32_t name = judge->profile->functions.data[frame->function].name;
		*verdict = (struct verdict){.rank = (uint8_t)rank_of(judge, frame), .is_known = true};
		verdict->is_system_call = verdict->rank == RANK_KERNEL && matches(judge, SYSTEM_CALLS, name);
	}
	return *verdict;
}

struct own_place *own_places(const struct view *view)
{
	const struct stacks *stacks = view->stacks;
	SCOPED(judge_deinit) struct judge judge;
	judge_init(&judge, view->profile);
	struct own_place *places = xcalloc(stacks->len, sizeof *places);
	AUTO(free) uint8_t *best_rank = xcalloc(stacks->len, sizeof *best_rank);
	for (uint32_t i = 1; i < stacks->len; i++) {
		const struct frame *frame = &view->profile->frames.data[stacks->data[i].frame];
		struct verdict verdict = judge_frame(&judge, frame);
		uint32_t parent = stacks->data[i].parent;
		struct own_place *place = &places[i];
		*place = places[parent];
		best_rank[i] = MAX(best_rank[parent], verdict.rank);
		/* Where nothing is the program's own, the frames from the scheduler on say least. */
		bool is_own = verdict.rank > RANK_STANDARD ? verdict.rank == best_rank[i]
							   : verdict.rank > best_rank[parent];
		bool can_be_callee = verdict.rank == RANK_STANDARD
					     ? !frame->inlined && frame->kind != FRAME_SCRIPT
					     : verdict.is_system_call;
		if (is_own)
			*place = (struct own_place){i, EMPTY_STACK, verdict.rank == RANK_STANDARD};
		else if (verdict.rank > RANK_STANDARD)
			place->callee = EMPTY_STACK;
		else if (can_be_callee && place->callee == EMPTY_STACK)
			place->callee = i;
	}
	return places;
}

uint32_t own_symbol(const struct view *view, const struct own_place *places, uint32_t stack)
{
	const struct stack *stacks = view->stacks->data;
	const struct frame *frames = view->profile->frames.data;
	uint32_t own = places[stack].function ? places[stack].function : stack, outer = stacks[own].parent;
	bool is_under_marker = frames[stacks[own].frame].kind == FRAME_KERNEL &&
			       frames[stacks[outer].frame].kind == FRAME_MARKER;
	return view_frame_symbol(view, stacks[is_under_marker ? outer : own].frame);
}
