/* The flame chart: each thread's stacks in the order of time, merged only with their neighbours. */
#include <sys/param.h>

#include "render/svg/graph.h"

/* A cost that one thread spent in one node of the tree, at one time. */
struct span {
	int64_t time, cost;
	size_t serial; /* orders an input without times */
	uint32_t thread, node;
};

typedef VEC(struct span) span_vec;
typedef VEC(struct call) call_vec;

/* `stack` is the view's. */
static void add_span(span_vec *spans, const struct call_tree *tree, uint32_t thread, uint32_t stack, int64_t time, int64_t cost)
{
	uint32_t node = stack == NO_ID || !cost ? NO_ID : call_tree_find(tree, thread, stack);
	if (node != NO_ID)
		vec_push(spans, (struct span){time, cost, spans->len, thread, node});
}

static void collect_samples(span_vec *spans, const struct call_tree *tree)
{
	const struct view *view = tree->view;
	vec_foreach (sample, &view->profile->samples)
		if (sample->metric == view->metric)
			add_span(spans, tree, sample->thread, view_sample_stack(view, sample), sample->time,
				 (int64_t)view_sample_cost(view, sample));
}

/* Adds the time from the start of a call to `time`, as its own. */
static void run_until(span_vec *spans, const struct call_tree *tree, const struct call *call, int64_t time)
{
	int64_t spent = MIN(MAX(time - call->start, 0), call->duration);
	add_span(spans, tree, call->thread, tree->view->stack_of[call->stack], call->start, spent);
}

/* Leaves of a call what comes after `time`. */
static void skip_until(struct call *call, int64_t time)
{
	int64_t skipped = MIN(MAX(time - call->start, 0), call->duration);
	call->start += skipped;
	call->duration -= skipped;
}

/* Ends the running calls that lie within the one with stack `caller`. */
static void return_to(span_vec *spans, const struct call_tree *tree, call_vec *running, uint32_t caller)
{
	while (running->len && vec_last(running).stack != caller) {
		struct call call = vec_pop(running);
		run_until(spans, tree, &call, call.start + call.duration);
	}
}

static void collect_calls(span_vec *spans, const struct call_tree *tree)
{
	const struct view *view = tree->view;
	const struct profile *profile = view->profile;
	AUTO(free) call_vec *running_in = xcalloc(profile->threads.len, sizeof *running_in);
	vec_foreach (whole, &profile->calls) {
		struct call call = *whole;
		if (!view_clip_call(view, &call))
			continue;
		if (view->options.weighting == WEIGHT_CALLS) {
			add_span(spans, tree, call.thread, view->stack_of[call.stack], call.start, view->keeps_call[call.stack]);
			continue;
		}
		call_vec *running = &running_in[call.thread];
		return_to(spans, tree, running, profile->stacks.data[call.stack].parent);
		if (running->len) {
			run_until(spans, tree, &vec_last(running), call.start);
			skip_until(&vec_last(running), call.start + call.duration);
		}
		vec_push(running, call);
	}
	for (size_t thread = 0; thread < profile->threads.len; thread++) {
		return_to(spans, tree, &running_in[thread], EMPTY_STACK);
		vec_deinit(&running_in[thread]);
	}
}

static int compare_spans(const void *left, const void *right, void *context)
{
	(void)context;
	const struct span *a = left, *b = right;
	if (a->thread != b->thread)
		return COMPARE(a->thread, b->thread);
	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->serial, b->serial);
}

struct chart {
	struct flame_graph *graph;
	VEC(struct box) open; /* by depth; until it closes, a box's total is minus the sum before it */
	id_vec path;
	double position;
	cost_t sum;
};

static void close_boxes(struct chart *chart, size_t kept)
{
	while (chart->open.len > kept) {
		struct box box = vec_pop(&chart->open);
		box.width = chart->position - box.start;
		box.total += chart->sum;
		flame_graph_add(chart->graph, box);
	}
}

static void append_span(struct chart *chart, const struct span *span)
{
	const struct call_node *nodes = chart->graph->tree->nodes.data;
	uint32_t node = span->node;
	for (; node != NO_ID && (nodes[node].depth >= chart->open.len || chart->open.data[nodes[node].depth].node != node); node = nodes[node].parent)
		vec_push(&chart->path, node);
	close_boxes(chart, node == NO_ID ? 0 : nodes[node].depth + 1);
	while (chart->path.len) {
		struct box box = flame_graph_box(chart->graph, vec_pop(&chart->path));
		box.start = chart->position;
		box.self = 0;
		box.total = -chart->sum;
		vec_push(&chart->open, box);
	}
	vec_last(&chart->open).self += span->cost;
	chart->sum += span->cost;
	chart->position += (double)cost_abs(span->cost);
}

void flame_graph_order_by_time(struct flame_graph *graph)
{
	graph->tree = flame_tree_create(graph->view, graph->options);
	AUTO_VEC span_vec spans = {0};
	if (graph->view->is_trace)
		collect_calls(&spans, graph->tree);
	else
		collect_samples(&spans, graph->tree);
	vec_sort(&spans, compare_spans, NULL);

	double width = 0;
	vec_foreach (span, &spans)
		width += (double)cost_abs(span->cost);
	flame_graph_set_width(graph, width);
	struct chart chart = {.graph = graph};
	vec_foreach (span, &spans)
		append_span(&chart, span);
	close_boxes(&chart, 0);
	vec_deinit(&chart.open);
	vec_deinit(&chart.path);
}
