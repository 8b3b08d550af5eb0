#include <sys/param.h>

#include "analysis/trees/call_tree.h"
#include "formats/export.h"
#include "formats/pmcstat/pmcstat.h"

enum { COUNT_COLUMNS = 12 };

struct writer {
	FILE *out;
	struct call_tree *tree;
	uint32_t module; /* of the line before */
};

/* Fractions cannot be written. Rounding them down keeps callers from outgrowing what they call. */
static cost_t whole_count(const struct view *view, cost_t cost)
{
	return view->decimals ? cost / FRACTION_SCALE : cost;
}

static void write_line(struct writer *writer, uint32_t depth, cost_t cost, cost_t parent_cost,
		       uint32_t symbol)
{
	const struct view *view = writer->tree->view;
	struct cost_text count = cost_text(whole_count(view, cost), 0);
	int padding = MAX(COUNT_COLUMNS - (int)strlen(count.digits) - (int)strlen(" [] "), 0);
	struct symbol shown =
		symbol ? view->symbols.data[symbol] : (struct symbol){.name = STR(NO_FRAMES_NAME)};
	fprintf(writer->out, cost == parent_cost ? "%*s%.1f%%" : "%*s%05.2f%%", (int)depth, "",
		cost_percent(cost, parent_cost));
	fprintf(writer->out, "  [%s] %*s%.*s", count.digits, padding + (int)depth, "", STR_ARG(shown.name));
	if (!depth || shown.module != writer->module || str_find(shown.name, STR(PMCSTAT_IMAGE_MARK))) {
		const char *path =
			profile_string(view->profile, view->profile->modules.data[shown.module].path);
		fprintf(writer->out, PMCSTAT_IMAGE_MARK "%s", *path ? path : UNKNOWN_NAME);
	}
	writer->module = shown.module;
	fputc('\n', writer->out);
}

static void write_tree(struct writer *writer, uint32_t top, uint64_t max_depth)
{
	struct call_tree *tree = writer->tree;
	AUTO_VEC id_vec pending = {0};
	vec_push(&pending, top);
	while (pending.len) {
		uint32_t id = vec_pop(&pending);
		struct call_node node = tree->nodes.data[id];
		if (!node.total)
			continue;
		write_line(writer, node.depth - 1, node.total, tree->nodes.data[node.parent].total,
			   node.symbol);
		if (node.depth == max_depth)
			continue;
		call_tree_expand(tree, id);
		for (uint32_t i = tree->nodes.data[id].child_count; i--;)
			vec_push(&pending, call_tree_child(tree, id, i));
	}
	fputc('\n', writer->out);
}

static struct error *write_section(const struct view *view, uint64_t max_depth, FILE *out)
{
	vec_foreach (tally, &view->tallies)
		if (tally->self < 0)
			return export_negative_error("pmcstat");
	AUTO(call_tree_destroy)
	struct call_tree *tree = call_tree_create(view, (struct tree_options){.direction = TREE_CALLERS});
	struct writer writer = {.out = out, .tree = tree};
	call_tree_expand(tree, ROOT_NODE);
	struct call_node root = tree->nodes.data[ROOT_NODE];
	cost_t total = whole_count(view, root.self);
	for (uint32_t i = 0; i < root.child_count; i++)
		total += whole_count(view, tree->nodes.data[call_tree_child(tree, ROOT_NODE, i)].total);
	fprintf(out, "@ %s [%s samples]\n\n", *view->metric_name ? view->metric_name : "samples",
		cost_text(total, 0).digits);
	for (uint32_t i = 0; i < root.child_count; i++)
		if (tree->nodes.data[call_tree_child(tree, ROOT_NODE, i)].total)
			write_tree(&writer, call_tree_child(tree, ROOT_NODE, i), max_depth);
	if (root.self) {
		write_line(&writer, 0, root.self, root.total, 0);
		fputc('\n', out);
	}
	return NULL;
}

/* Samples have times. Entries without one are sums, such as bytes by allocation site, whose number says
 * nothing. */
static bool has_real_samples(const struct profile *profile, uint32_t metric)
{
	vec_foreach (sample, &profile->samples)
		if (sample->metric == metric)
			return sample->time != NO_TIME;
	return false;
}

/* In this format --max-depth does the job of pmcstat's -z, which keeps the innermost frames. */
static struct error *write_metric(const struct view *view, uint32_t metric, FILE *out)
{
	const struct profile *profile = view->profile;
	struct view_options options = view->options;
	options.max_depth = 0;
	if (metric != view->metric)
		options.metric = profile_string(profile, profile->metrics.data[metric].name);
	if (has_real_samples(profile, metric))
		options.weighting = WEIGHT_SAMPLES;
	AUTO(view_destroy) struct view *section = NULL;
	TRY(view_create(profile, &options, &section));
	return section->metric == metric ? write_section(section, view->options.max_depth, out) : NULL;
}

struct error *pmcstat_write(const struct view *view, const struct write_options *options, FILE *out)
{
	(void)options;
	TRY(write_metric(view, view->metric, out));
	for (uint32_t i = 0; i < view->profile->metrics.len; i++)
		if (export_includes_metric(view, i))
			TRY(write_metric(view, i, out));
	return NULL;
}
