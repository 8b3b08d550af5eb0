/* --slower-than and --faster-than: only what happened inside such calls. */
#include <math.h>

#include "analysis/tables/find_function.h"
#include "analysis/view/filters/filters.h"
#include "analysis/view/time_range.h"
#include "profile/building/call_nesting.h"

/* "[FUNCTION:]DURATION" or "[FUNCTION:]pNN". */
struct call_limit {
	const char *option, *text;
	struct str function;
	int64_t duration;
	double percentile; /* 0 for a duration */
};

static struct error *parse_limit(struct call_limit *limit)
{
	struct str value = str_from(limit->text);
	const char *colon = str_find_last_char(value, ':');
	limit->function = colon ? str_between(value.ptr, colon) : STR("");
	value = colon ? str_between(colon + 1, str_end(value)) : value;
	int64_t millionths = 0;
	bool is_percentile = str_strip_prefix(&value, STR("p")) || str_strip_suffix(&value, STR("%"));
	if (is_percentile ? !str_to_fixed(value, 6, &millionths) || millionths <= 0 || millionths > 100000000
			  : !duration_parse(value, &limit->duration))
		return error_usage(
			"--%s takes a duration or a percentile, such as 20ms, p99 or handle:p99, not '%s'",
			limit->option, limit->text);
	limit->percentile = (double)millionths / 1e6;
	return NULL;
}

static uint32_t symbol_of_stack(const struct view *view, uint32_t stack)
{
	return view_frame_symbol(view, view->profile->stacks.data[stack].frame);
}

/* For each stack, whether its calls are judged: they are of a wanted function, and within no such call. */
static struct error *choose_stacks(struct view *view, const struct call_limit *limit, bool *is_judged)
{
	AUTO(free)
	bool *matches = memset(xmalloc(view->symbols.len), !limit->function.len, view->symbols.len);
	AUTO(free) char *expression = xstrndup(limit->function.ptr, limit->function.len);
	bool found = true;
	if (limit->function.len)
		TRY(match_functions(view, expression, matches, &found));
	size_t count = view->profile->stacks.len;
	AUTO(free) bool *is_within = xcalloc(count, sizeof *is_within);
	for (uint32_t i = 1; i < count; i++) {
		uint32_t outer = view->enclosing[i];
		is_within[i] = is_within[outer] || is_judged[outer];
		is_judged[i] = !is_within[i] && matches[symbol_of_stack(view, i)];
	}
	vec_foreach (call, &view->profile->calls)
		if (is_judged[call->stack])
			return NULL;
	return error_new("--%s: no calls of '%s' were recorded", limit->option, expression);
}

struct timed_call {
	int64_t duration;
	uint32_t symbol, index;
};

static int compare_calls(const void *left, const void *right, void *context)
{
	(void)context;
	const struct timed_call *a = left, *b = right;
	return a->symbol != b->symbol ? COMPARE(a->symbol, b->symbol) : COMPARE(a->duration, b->duration);
}

/* A percentile is each function's own, by nearest rank as in the statistics. */
static void add_windows(struct view *view, const struct call_limit *limit, const bool *is_judged,
			bool keeps_slow)
{
	const struct profile *profile = view->profile;
	AUTO_VEC VEC(struct timed_call) calls = {0};
	for (uint32_t i = 0; i < profile->calls.len; i++) {
		struct call call = profile->calls.data[i];
		if (is_judged[call.stack] && view_clip_call(view, &call))
			vec_push(&calls, (struct timed_call){profile->calls.data[i].duration,
							     symbol_of_stack(view, call.stack), i});
	}
	vec_sort(&calls, compare_calls, NULL);
	for (size_t first = 0, end; first < calls.len; first = end) {
		end = PARTITION_POINT(i, calls.len, calls.data[i].symbol <= calls.data[first].symbol);
		size_t rank = (size_t)ceil(limit->percentile * (double)(end - first) / 100 - 1e-9);
		int64_t threshold = limit->percentile > 0 ? calls.data[first + MAX(rank, 1) - 1].duration
							  : limit->duration;
		for (size_t i = first; i < end; i++) {
			const struct call *call = &profile->calls.data[calls.data[i].index];
			if ((call->duration > threshold) == keeps_slow)
				vec_push(&view->windows.each,
					 (struct call_window){call->start, call->start + call->duration,
							      view->windows.owner_of_thread[call->thread]});
		}
	}
}

static int compare_windows(const void *left, const void *right, void *context)
{
	(void)context;
	const struct call_window *a = left, *b = right;
	return a->owner != b->owner ? COMPARE(a->owner, b->owner) : COMPARE(a->start, b->start);
}

/* The calls of a thread's fibers may overlap. */
static void merge_windows(struct call_windows *windows)
{
	vec_sort(&windows->each, compare_windows, NULL);
	size_t kept = 0;
	vec_foreach (window, &windows->each) {
		struct call_window *last = kept ? &windows->each.data[kept - 1] : NULL;
		if (last && last->owner == window->owner && window->start < last->end)
			last->end = MAX(last->end, window->end);
		else
			windows->each.data[kept++] = *window;
	}
	windows->each.len = kept;
}

struct error *filter_calls(struct view *view)
{
	const struct view_options *options = &view->options;
	if (!options->slower_than && !options->faster_than)
		return NULL;
	if (options->slower_than && options->faster_than)
		return error_usage("only one of --slower-than and --faster-than can be given");
	struct call_limit limit = {.option = options->slower_than ? "slower-than" : "faster-than",
				   .text = options->slower_than ? options->slower_than
								: options->faster_than};
	TRY(parse_limit(&limit));
	const struct profile *profile = view->profile;
	if (!profile->calls.len)
		return error_new("--%s needs calls, and this profile has none; record with --calls",
				 limit.option);
	AUTO(free) bool *is_judged = xcalloc(profile->stacks.len, sizeof *is_judged);
	TRY(choose_stacks(view, &limit, is_judged));
	view->windows.owner_of_thread = profile_thread_owners(profile);
	add_windows(view, &limit, is_judged, options->slower_than);
	merge_windows(&view->windows);
	view->has_windows = true;
	/* The calls around these are dropped, so their time is not to be taken from those. */
	for (size_t i = 0; i < profile->stacks.len; i++)
		view->enclosing[i] = is_judged[i] ? EMPTY_STACK : view->enclosing[i];
	if (!view->windows.each.len)
		vec_push(&view->notes, xasprintf("--%s '%s' matches no call", limit.option, limit.text));
	return NULL;
}
