#include "analysis/view/filters.h"

#include "analysis/tables/find_function.h"

enum mark { FOCUSED = 1, IGNORED = 2, HIDDEN = 4 };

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

/* A stack of the profile on its way through the filters. */
struct rewriting {
	uint32_t stack; /* what it became */
	uint32_t depth; /* of that, before --max-depth */
	uint32_t innermost_symbol;
	uint8_t marks; /* of all its frames */
};

static struct rewriting rewrite(struct view *view, struct rewriting outer, uint32_t stack,
				const uint8_t *marks)
{
	const struct view_options *options = &view->options;
	uint32_t frame_id = view->profile->stacks.data[stack].frame,
		 symbol = view_frame_symbol(view, frame_id);
	const struct frame *frame = &view->profile->frames.data[frame_id];
	bool says_truncated =
		frame->kind == FRAME_MARKER && view->profile->stacks.data[stack].parent == EMPTY_STACK;
	struct rewriting inner = outer;
	if (options->no_inline && frame->inlined)
		return inner;
	inner.marks |= marks[symbol];
	if ((marks[symbol] & HIDDEN) && !says_truncated)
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

static void rewrite_all(struct view *view, const uint8_t *marks)
{
	const struct stacks *stacks = &view->profile->stacks;
	AUTO(free) struct rewriting *rewritings = xcalloc(stacks->len, sizeof *rewritings);
	rewritings[EMPTY_STACK].innermost_symbol = NO_ID;
	stacks_init(&view->rewritten);
	view->stacks = &view->rewritten;
	for (uint32_t i = 0; i < stacks->len; i++) {
		if (i != EMPTY_STACK)
			rewritings[i] = rewrite(view, rewritings[stacks->data[i].parent], i, marks);
		bool kept = !(rewritings[i].marks & IGNORED) &&
			    (!view->options.focus.len || (rewritings[i].marks & FOCUSED));
		view->stack_of[i] = kept ? rewritings[i].stack : NO_ID;
	}
}

struct error *filter_stacks(struct view *view)
{
	const struct view_options *options = &view->options;
	size_t count = view->profile->stacks.len;
	view->stack_of = xcalloc(count, sizeof *view->stack_of);
	view->keeps_call = xcalloc(count, sizeof *view->keeps_call);
	if (!options->focus.len && !options->ignore.len && !options->hide.len && !options->no_inline &&
	    !options->fold_recursion && !options->max_depth) {
		view->stacks = &view->profile->stacks;
		memset(view->keeps_call, true, count);
		for (uint32_t i = 0; i < count; i++)
			view->stack_of[i] = i;
		return NULL;
	}
	AUTO(free) uint8_t *marks = xcalloc(view->symbols.len, sizeof *marks);
	TRY(mark_symbols(view, "focus", &options->focus, FOCUSED, marks));
	TRY(mark_symbols(view, "ignore", &options->ignore, IGNORED, marks));
	TRY(mark_symbols(view, "hide", &options->hide, HIDDEN, marks));
	rewrite_all(view, marks);
	return NULL;
}
