#include "render/svg/captions.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/trees/tree_stats.h"
#include "base/text.h"
#include "render/caution.h"
#include "render/quantity.h"
#include "render/report/header.h"

static void add_text(struct strbuf *out, const char *text)
{
	strbuf_add(out, str_from(text));
}

static void add_cost(struct strbuf *out, const struct flame_graph *graph, cost_t cost)
{
	if (!graph->options->count_name) {
		quantity_add_phrase(out, graph->view, cost);
		return;
	}
	add_text(out, cost_text(cost, graph->view->decimals).digits);
	strbuf_add_char(out, ' ');
	text_add_printable(out, str_from(graph->options->count_name));
}

static void add_percent(struct strbuf *out, double percent)
{
	uint64_t hundredths = (uint64_t)llround(fmin(fabs(percent), 1e15) * 100);
	if (percent < 0 && hundredths)
		strbuf_add_char(out, '-');
	strbuf_add_fixed(out, hundredths, 2);
	strbuf_add_char(out, '%');
}

/* Shares are of the magnitudes, like widths: a sum of mixed signs can be zero. */
static void add_cost_and_share(struct strbuf *out, const struct flame_graph *graph, cost_t cost)
{
	add_cost(out, graph, cost);
	add_text(out, ", ");
	add_percent(out, 100 * (double)cost / graph->width);
}

static void add_signed_percent(struct strbuf *out, double percent)
{
	add_text(out, percent > 0 ? "+" : "");
	add_percent(out, percent);
}

static void add_side(struct strbuf *out, const struct comparison *comparison, const struct change *change,
		     enum side side)
{
	if (comparison->normalize)
		add_percent(out, cost_percent(change->costs[side], comparison->sides[side].total));
	else
		quantity_add_phrase(out, &comparison->sides[side], change->costs[side]);
}

static void add_change(struct strbuf *out, const struct comparison *comparison, const struct change *change)
{
	add_side(out, comparison, change, BEFORE);
	add_text(out, " → ");
	add_side(out, comparison, change, AFTER);
	add_text(out, comparison->normalize ? " of the whole" : "");
	double before = change->compared[BEFORE], after = change->compared[AFTER];
	if (before == after)
		return;
	if (before == 0 || after == 0) {
		add_text(out, after == 0 ? ", gone" : ", new");
	} else {
		add_text(out, ", ");
		add_signed_percent(out, 100 * (after - before) / fabs(before));
		add_text(out, comparison->normalize ? " of its share before" : " of its cost before");
	}
	if (!comparison->normalize && fabs(change->percent) >= 0.05 && comparison->sides[BEFORE].total) {
		add_text(out, ", ");
		add_signed_percent(out, change->percent);
		add_text(out, " of the whole before");
	}
	add_text(out, change->is_noise ? ", within noise" : "");
}

static void add_comparison(struct strbuf *out, const struct flame_graph *graph, const struct box *box)
{
	const struct comparison *comparison = graph->comparison;
	size_t first = box->node * comparison->runs.len;
	struct change total = comparison_judge(comparison, &graph->totals.data[first]);
	struct change self = comparison_judge(comparison, &graph->selves.data[first]);
	add_text(out, " (");
	add_change(out, comparison, &total);
	add_text(out, ")\nself: ");
	add_change(out, comparison, &self);
}

static void add_times(struct strbuf *out, const char *measure, const struct time_stats *time)
{
	strbuf_printf(out, "\n%s%s: total %s, min %s, median %s, mean %s, p99 %s, max %s, std dev %s",
		      measure, time->inexact ? " (inexact)" : "", duration_text((double)time->total).digits,
		      duration_text((double)time->min).digits, duration_text(time->median).digits,
		      duration_text(time->mean).digits, duration_text((double)time->p99).digits,
		      duration_text((double)time->max).digits, duration_text(time->stddev).digits);
}

static void add_calls(struct strbuf *out, const struct call_stats *stats)
{
	strbuf_printf(out, "\ncalls: %s%" PRIu64, stats->inexact_count ? "at least " : "", stats->calls);
	add_times(out, "duration", &stats->duration);
	add_times(out, "self time", &stats->self);
}

void caption_add_origin(struct strbuf *out, const struct look *look)
{
	struct str parts[] = {look->inlined ? STR("inlined") : STR(""),
			      look->kind == FRAME_KERNEL ? STR("kernel") : STR(""),
			      look->kind == FRAME_JIT ? STR("JIT") : STR(""), look->module};
	const char *separator = "\n";
	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		if (!parts[i].len)
			continue;
		add_text(out, separator);
		strbuf_add(out, parts[i]);
		separator = ", ";
	}
}

void caption_add_figures(struct strbuf *out, const struct flame_graph *graph, const struct box *box,
			 const struct call_stats *stats)
{
	if (graph->comparison) {
		add_comparison(out, graph, box);
		return;
	}
	add_text(out, " (");
	add_cost_and_share(out, graph, box->total);
	add_text(out, ")");
	/* In an inverted graph, a box's self would be the stacks that have no further caller. */
	if (!graph->options->inverted) {
		add_text(out, "\nself: ");
		add_cost_and_share(out, graph, box->self);
	}
	if (stats && stats->calls)
		add_calls(out, stats);
}

struct call_stats *caption_call_stats(const struct flame_graph *graph)
{
	if (!graph->view->is_trace || graph->comparison || graph->options->order == ORDER_TIME)
		return NULL;
	AUTO_VEC id_vec box_of_node = {0};
	vec_resize(&box_of_node, graph->tree->nodes.len, 0xff);
	for (uint32_t i = 0; i < graph->boxes.len; i++)
		box_of_node.data[graph->boxes.data[i].node] = i;
	return tree_stats_create(graph->tree, box_of_node.data, graph->boxes.len);
}

void caption_add_title(struct strbuf *out, const struct flame_graph *graph)
{
	const struct flame_options *options = graph->options;
	const struct profile *profile = graph->view->profile;
	if (options->title)
		text_add_printable(out, str_from(options->title));
	else if (profile->command)
		strbuf_add(out, profile_str(profile, profile->command));
	else
		add_text(out, options->order == ORDER_TIME ? "Flame chart" : "Flame graph");
}

static void add_whole_change(struct strbuf *out, const struct comparison *comparison)
{
	const struct change *whole = &comparison->whole;
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		add_text(out, side == AFTER ? " → " : "");
		quantity_add_phrase(out, &comparison->sides[side], whole->costs[side]);
		if (comparison->counts[side] > 1)
			strbuf_printf(out, " (mean of %zu runs)", comparison->counts[side]);
	}
	if (comparison->normalize)
		add_text(out, " · shares of each whole are compared");
	else if (whole->costs[BEFORE])
		strbuf_printf(out, " · %+.2f%% of the whole before%s", whole->percent,
			      whole->is_noise ? ", within noise" : "");
}

static void add_totals(struct strbuf *out, const struct flame_graph *graph)
{
	const struct view *view = graph->view;
	if (graph->comparison) {
		add_whole_change(out, graph->comparison);
	} else if (graph->options->count_name) {
		add_cost(out, graph, view->total);
		if (flame_relabels_unit(view, graph->options))
			strbuf_printf(out, " (recorded as %s)", view_unit_noun(view));
	} else {
		header_add_totals(out, view);
	}
}

static void add_cautions(struct strbuf *out, const struct view *view)
{
	SCOPED(strbuf_deinit) struct strbuf filters = {0};
	header_add_filters(&filters, view, " ");
	if (filters.len)
		strbuf_printf(out, " · %s", strbuf_cstr(&filters));
	if (view->total != view->unfiltered_total)
		strbuf_printf(out, " keeps %.2f%%", cost_percent(view->total, view->unfiltered_total));
	SCOPED(caution_deinit) struct caution caution;
	caution_init(&caution, view);
	if (caution.gap.len)
		strbuf_printf(out, " · Caution: %s (see below)", strbuf_cstr(&caution.gap));
	if (view->profile->counters[COUNTER_LOST])
		strbuf_printf(out, " · %" PRIu64 " sample%s lost", view->profile->counters[COUNTER_LOST],
			      view->profile->counters[COUNTER_LOST] == 1 ? "" : "s");
}

void caption_add_subtitle(struct strbuf *out, const struct flame_graph *graph)
{
	const struct flame_options *options = graph->options;
	if (options->subtitle) {
		text_add_printable(out, str_from(options->subtitle));
		return;
	}
	add_totals(out, graph);
	add_cautions(out, graph->view);
	add_text(out, options->inverted ? " · innermost functions first, then their callers" : "");
	add_text(out, options->order == ORDER_TIME ? " · in order of time, thread by thread" : "");
}
