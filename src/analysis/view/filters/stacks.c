#include "analysis/view/filters/filters.h"

#include "analysis/tables/find_function.h"
#include "analysis/view/filters/script_rules.h"
#include "analysis/view/own_code.h"
#include "base/pattern.h"
#include "profile/near_names.h"

enum mark { FOCUSED = 1, IGNORED = 2, HIDDEN = 4, IN_MODULE = 8 };

static struct error *mark_symbols(struct view *view, const char *option, const name_vec *expressions,
				  enum mark mark, uint8_t *marks)
{
	vec_foreach (expression, expressions) {
		AUTO(free) bool *matches = xcalloc(view->symbols.len, sizeof *matches);
		bool found;
		TRY(match_functions(view, *expression, matches, &found));
		for (size_t i = 0; i < view->symbols.len; i++)
			marks[i] |= matches[i] ? mark : 0;
		if (found)
			continue;
		struct strbuf note = {0};
		strbuf_printf(&note, "--%s ", option);
		add_no_match(&note, view, *expression);
		vec_push(&view->notes, strbuf_take(&note));
	}
	return NULL;
}

/* An expression with a slash is for the whole path, and any other for the file's name. */
static struct error *mark_module(struct view *view, const char *option, const char *expression, bool *matches)
{
	const struct profile *profile = view->profile;
	AUTO(pattern_destroy) struct pattern *pattern = NULL;
	TRY(pattern_create(expression, &pattern));
	struct near_names near = {.wanted = str_from(expression)};
	bool found = false;
	for (uint32_t i = 1; i < profile->modules.len; i++) {
		struct str path = profile_str(profile, profile->modules.data[i].path);
		struct str name = strchr(expression, '/') ? path : str_basename(path);
		near_names_offer(&near, name);
		/* As a pattern, "[vdso]" would match nearly every name, and "libstdc++.so.6" none. */
		bool is_literal = expression[0] == '[' && str_ends_with(near.wanted, STR("]")) &&
				  !strchr(expression, '-');
		if (str_find(name, near.wanted) || (!is_literal && pattern_matches(pattern, name)))
			found = matches[i] = true;
	}
	TRY(pattern_check(pattern));
	if (found)
		return NULL;
	struct strbuf note = {0};
	strbuf_printf(&note, "--%s '%s' matches no module", option, expression);
	near_names_add_question(&note, &near);
	if (!near.count)
		strbuf_add(&note, STR("; 'cairn report --by module' lists them"));
	vec_push(&view->notes, strbuf_take(&note));
	return NULL;
}

/* `marks` has one entry for each module. */
static struct error *mark_modules(struct view *view, const char *option, const name_vec *expressions,
				  enum mark mark, uint8_t *marks)
{
	AUTO(free) bool *matches = xcalloc(view->profile->modules.len, sizeof *matches);
	vec_foreach (expression, expressions)
		TRY(mark_module(view, option, *expression, matches));
	for (size_t i = 0; i < view->profile->modules.len; i++)
		marks[i] |= matches[i] ? mark : 0;
	return NULL;
}

/* What the options say of each frame. */
static struct error *mark_frames(struct view *view, uint8_t *marks)
{
	const struct profile *profile = view->profile;
	const struct view_options *options = &view->options;
	AUTO(free) uint8_t *of_symbol = xcalloc(view->symbols.len, sizeof *of_symbol);
	TRY(mark_symbols(view, "focus", &options->focus, FOCUSED, of_symbol));
	TRY(mark_symbols(view, "ignore", &options->ignore, IGNORED, of_symbol));
	TRY(mark_symbols(view, "hide", &options->hide, HIDDEN, of_symbol));
	AUTO(free) uint8_t *of_module = xcalloc(profile->modules.len, sizeof *of_module);
	TRY(mark_modules(view, "module", &options->modules, IN_MODULE, of_module));
	TRY(mark_modules(view, "hide-module", &options->hide_modules, HIDDEN, of_module));
	for (uint32_t i = 0; i < profile->frames.len; i++) {
		const struct frame *frame = &profile->frames.data[i];
		marks[i] = of_symbol[view_frame_symbol(view, i)] |
			   of_module[profile->functions.data[frame->function].module] |
			   (options->no_kernel && frame->kind == FRAME_KERNEL ? HIDDEN : 0) |
			   (frame_is_chosen(frame, options->frames) ? 0 : HIDDEN);
	}
	return NULL;
}

/* A stack of the profile on its way through the filters. */
struct rewriting {
	uint32_t stack; /* what it became */
	uint32_t depth; /* of that, before --max-depth */
	uint32_t innermost_symbol;
	uint8_t marks; /* of all its frames */
};

static struct rewriting rewrite(struct view *view, struct rewriting outer, uint32_t stack, uint32_t frame_id,
				const uint8_t *marks)
{
	const struct view_options *options = &view->options;
	uint32_t symbol = view_frame_symbol(view, frame_id);
	const struct frame *frame = &view->profile->frames.data[frame_id];
	bool says_truncated =
		frame->kind == FRAME_MARKER && view->profile->stacks.data[stack].parent == EMPTY_STACK;
	struct rewriting inner = outer;
	if (options->no_inline && frame->inlined)
		return inner;
	inner.marks |= marks[frame_id];
	if ((marks[frame_id] & HIDDEN) && !says_truncated)
		return inner;
	bool folds = options->fold_recursion && symbol == outer.innermost_symbol;
	inner.innermost_symbol = symbol;
	inner.depth += !folds && !says_truncated;
	if (options->max_depth && inner.depth > options->max_depth)
		return inner;
	/* A folded run keeps its innermost frame, since that has the line where the time went. */
	uint32_t parent = folds ? view->rewritten.data[outer.stack].parent : outer.stack;
	inner.stack = stacks_add(&view->rewritten, parent, frame_id);
	view->keeps_call[stack] = true;
	return inner;
}

/* What a stack would become if a script's frame came next: it then loses its plumbing. */
struct bypass {
	struct rewriting rewriting;
	uint32_t host; /* the last frame in generated code since the last of the script, or 0 */
	bool is_in_script;
};

static struct rewriting rewrite_mixed(struct view *view, struct rewriting outer, uint32_t stack,
				      const uint8_t *marks, struct bypass *bypasses)
{
	const struct profile *profile = view->profile;
	uint32_t id = profile->stacks.data[stack].frame;
	const struct frame *frame = &profile->frames.data[id];
	struct bypass *bypass = &bypasses[stack];
	*bypass = bypasses[profile->stacks.data[stack].parent];
	bypass->rewriting.marks = outer.marks;
	if (frame_is_script(frame)) {
		bypass->rewriting.marks |= marks[id];
		if (view->options.full_names && host_has_name_of(profile, bypass->host, id))
			id = bypass->host;
		*bypass = (struct bypass){rewrite(view, bypass->rewriting, stack, id, marks), 0, true};
		return bypass->rewriting;
	}
	struct rewriting inner =
		rewrite(view, frame->kind == FRAME_SCRIPT ? bypass->rewriting : outer, stack, id, marks);
	if (frame->kind == FRAME_JIT)
		bypass->host = id;
	if (!frame_is_bypassed(frame, bypass->is_in_script || bypass->host))
		bypass->rewriting =
			bypass->is_in_script ? rewrite(view, bypass->rewriting, stack, id, marks) : inner;
	return inner;
}

static void rewrite_all(struct view *view, const uint8_t *marks, bool mixes)
{
	const struct stacks *stacks = &view->profile->stacks;
	AUTO(free) struct rewriting *rewritings = xcalloc(stacks->len, sizeof *rewritings);
	rewritings[EMPTY_STACK].innermost_symbol = NO_ID;
	AUTO(free) struct bypass *bypasses = xcalloc(mixes ? stacks->len : 1, sizeof *bypasses);
	bypasses[EMPTY_STACK].rewriting = rewritings[EMPTY_STACK];
	stacks_init(&view->rewritten);
	view->stacks = &view->rewritten;
	unsigned required =
		(view->options.focus.len ? FOCUSED : 0) | (view->options.modules.len ? IN_MODULE : 0);
	for (uint32_t i = 0; i < stacks->len; i++) {
		if (i != EMPTY_STACK) {
			struct rewriting outer = rewritings[stacks->data[i].parent];
			rewritings[i] = mixes ? rewrite_mixed(view, outer, i, marks, bypasses)
					      : rewrite(view, outer, i, stacks->data[i].frame, marks);
		}
		bool kept = (rewritings[i].marks & (IGNORED | required)) == required;
		view->stack_of[i] = kept ? rewritings[i].stack : NO_ID;
	}
}

static void end_waits_at_callers(struct view *view)
{
	AUTO(free) struct own_place *places = own_places(view);
	for (size_t i = 0; i < view->profile->stacks.len; i++) {
		uint32_t stack = view->stack_of[i];
		if (stack != NO_ID && stack_is_wait(view, stack) && places[stack].function)
			view->stack_of[i] = places[stack].function;
	}
}

struct error *filter_stacks(struct view *view)
{
	const struct view_options *options = &view->options;
	size_t count = view->profile->stacks.len;
	view->stack_of = xcalloc(count, sizeof *view->stack_of);
	view->keeps_call = xcalloc(count, sizeof *view->keeps_call);
	bool has_scripts = profile_has_scripts(view->profile);
	if (!has_scripts && options->frames != FRAMES_SCRIPT && !options->focus.len && !options->ignore.len &&
	    !options->hide.len && !options->no_inline && !options->fold_recursion && !options->max_depth &&
	    !options->modules.len && !options->hide_modules.len && !options->no_kernel &&
	    !options->waits_at_caller) {
		view->stacks = &view->profile->stacks;
		memset(view->keeps_call, true, count);
		for (uint32_t i = 0; i < count; i++)
			view->stack_of[i] = i;
		return NULL;
	}
	AUTO(free) uint8_t *marks = xcalloc(view->profile->frames.len, sizeof *marks);
	TRY(mark_frames(view, marks));
	rewrite_all(view, marks, has_scripts && options->frames == FRAMES_MIXED);
	if (options->frames == FRAMES_SCRIPT && !has_scripts)
		vec_push(&view->notes, xstrdup("--frames script: the profile has no frames of a script"));
	if (options->waits_at_caller)
		end_waits_at_callers(view);
	return NULL;
}
