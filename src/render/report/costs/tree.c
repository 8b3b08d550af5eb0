#include <sys/param.h>

#include "analysis/trees/tree_stats.h"
#include "render/report/costs/rows.h"

enum { LEVELS_WITHOUT_WIDTH = 32, COLUMNS_FOR_EACH_LEVEL = 10, LEAST_LEVELS = 4 };

/* A node that is shown. */
struct tree_line {
	cost_t pruned; /* the total of the children that are not */
	uint32_t node;
	uint32_t parent;       /* a line, or NO_ID */
	uint32_t outer;	       /* the nearest line above it with less indentation */
	uint32_t level;	       /* of indentation */
	bool is_last, is_only; /* among its siblings */
	bool continues;	       /* an unbranched chain, and so is not indented further */
};

struct tree_report {
	const struct report_options *options;
	struct call_tree *tree;
	VEC(struct tree_line) lines, pending;
	struct call_stats *stats; /* for each line, if it is a trace */
	cost_t pruned;
	size_t pruned_count;
	struct strbuf guide, scratch;
};

static void tree_report_deinit(struct tree_report *report)
{
	call_tree_destroy(report->tree);
	vec_deinit(&report->lines);
	vec_deinit(&report->pending);
	free(report->stats);
	strbuf_deinit(&report->guide);
	strbuf_deinit(&report->scratch);
}

/* Puts the children that are not pruned on the pending stack, the first on top. Gives the others' total. */
static cost_t push_children(struct tree_report *report, uint32_t node, uint32_t parent)
{
	struct call_tree *tree = report->tree;
	call_tree_expand(tree, node);
	size_t base = report->pending.len;
	cost_t pruned = 0;
	for (uint32_t i = tree->nodes.data[node].child_count; i-- > 0;) {
		uint32_t child = call_tree_child(tree, node, i);
		const struct call_node *figures = &tree->nodes.data[child];
		if (report_omits(tree->view, report->options, figures->total)) {
			pruned += figures->total;
			report->pruned_count += figures->total || figures->calls;
			continue;
		}
		vec_push(&report->pending, (struct tree_line){.node = child,
							      .parent = parent,
							      .is_last = report->pending.len == base});
	}
	if (report->pending.len == base + 1)
		vec_last(&report->pending).is_only = true;
	report->pruned += pruned;
	return pruned;
}

static void list_lines(struct tree_report *report)
{
	push_children(report, ROOT_NODE, NO_ID);
	while (report->pending.len) {
		struct tree_line line = vec_pop(&report->pending);
		if (line.parent != NO_ID) {
			const struct tree_line *parent = &report->lines.data[line.parent];
			line.continues = line.is_only && parent->is_only && parent->level > 0;
			line.outer = line.continues ? parent->outer : line.parent;
			line.level = parent->level + !line.continues;
		}
		line.pruned = push_children(report, line.node, (uint32_t)report->lines.len);
		vec_push(&report->lines, line);
	}
}

static void add_call_stats(struct tree_report *report)
{
	AUTO_VEC id_vec line_of_node = {0};
	vec_resize(&line_of_node, report->tree->nodes.len, 0xff);
	for (uint32_t i = 0; i < report->lines.len; i++)
		line_of_node.data[report->lines.data[i].node] = i;
	report->stats = tree_stats_create(report->tree, line_of_node.data, report->lines.len);
}

/* Indentation starts afresh every so many levels, so that no depth pushes the names out of sight. */
static void draw_guide(struct tree_report *report, const struct tree_line *line)
{
	unsigned width = report->options->style.width;
	uint32_t most = width ? MAX(width / COLUMNS_FOR_EACH_LEVEL, LEAST_LEVELS) : LEVELS_WITHOUT_WIDTH;
	report->guide.len = 0;
	if (!line->level)
		return;
	uint32_t hidden = (line->level - 1) / most * most;
	if (hidden)
		strbuf_printf(&report->guide, "[+%u] ", hidden);
	AUTO_VEC name_vec pieces = {0};
	vec_push(&pieces, line->continues ? " ↳ " : line->is_last ? "└─ " : "├─ ");
	while (line->level > hidden + 1) {
		line = &report->lines.data[line->outer];
		vec_push(&pieces, line->is_last ? "   " : "│  ");
	}
	while (pieces.len)
		strbuf_add(&report->guide, str_from(vec_pop(&pieces)));
}

static struct cost_row node_row(const struct call_tree *tree, uint32_t id)
{
	const struct call_node *node = &tree->nodes.data[id];
	return (struct cost_row){
		.self = node->self,
		.total = node->total,
		.samples = node->samples,
		.calls = node->calls,
		.name = call_tree_name(tree, id),
		.symbol = node->symbol,
		.module = node->symbol == NO_ID ? 0 : tree->view->symbols.data[node->symbol].module,
		.thread = NO_ID,
		.kind = node->kind,
		.inlined = node->inlined};
}

static void fill(void *context, size_t index, struct cell *cells)
{
	struct tree_report *report = context;
	const struct tree_line *line = &report->lines.data[index];
	const struct call_node *nodes = report->tree->nodes.data, *node = &nodes[line->node];
	struct cost_row row = node_row(report->tree, line->node);
	row.stats = report->stats ? &report->stats[index] : NULL;
	report_fill_row(report->tree->view, &row, &report->scratch, cells);
	cells[AT_ID].number = index;
	cells[AT_PARENT] = (struct cell){.number = line->parent, .is_absent = line->parent == NO_ID};
	cells[AT_DEPTH].number = node->depth - 1;
	cells[AT_PRUNED].number = line->pruned;
	cells[AT_CALLS].is_absent = node->symbol == NO_ID;
	if (report->options->fractal && line->parent != NO_ID) {
		cells[AT_SELF_PERCENT] = percent_cell(node->self, nodes[node->parent].total);
		cells[AT_TOTAL_PERCENT] = percent_cell(node->total, nodes[node->parent].total);
	}
	if (report->options->style.format != REPORT_TEXT)
		return;
	cells[AT_SELF_PERCENT].is_absent = !node->self || report->options->direction == TREE_CALLERS;
	draw_guide(report, line);
	cells[AT_NAME].lead = strbuf_str(&report->guide);
}

static void write_json(const struct tree_report *report, const struct sheet *sheet, FILE *out)
{
	SCOPED(report_json_deinit) struct json_writer json;
	report_json_init(&json, sheet->view, out);
	json_string(&json, "tree", report->options->direction == TREE_CALLERS ? "callers" : "callees");
	json_number(&json, "pruned", cost_text(report->pruned, sheet->view->decimals).digits);
	sheet_write_json(sheet, &json, "rows");
}

static void add_footer(const struct tree_report *report, struct strbuf *footer)
{
	cost_t whole = report->tree->view->total, frameless = report->tree->nodes.data[ROOT_NODE].self;
	if (report->pruned_count)
		strbuf_printf(footer,
			      "Left out: %zu %s below %g%%, with %.2f%% in all. --min-percent changes this.",
			      report->pruned_count, report->pruned_count == 1 ? "branch" : "branches",
			      report->options->min_percent, cost_percent(report->pruned, whole));
	if (frameless)
		strbuf_join(footer, "\n", "Stacks without frames: %.2f%%.", cost_percent(frameless, whole));
}

void report_write_tree(const struct view *view, const struct report_options *options, FILE *out)
{
	SCOPED(tree_report_deinit) struct tree_report report = {.options = options};
	report.tree = call_tree_create(
		view,
		(struct tree_options){.direction = options->direction,
				      .threads = view->options.per_thread ? THREADS_APART : THREADS_MERGED,
				      .by_name = options->order == ORDER_ALPHABET,
				      .symbol = options->symbol});
	list_lines(&report);
	if (view->is_trace)
		add_call_stats(&report);
	struct sheet sheet = {.view = view,
			      .columns = report_columns,
			      .shown = (report_usual_columns(view, BY_FUNCTION) & ~COLUMN_BIT(AT_THREAD)) |
				       COLUMN_BIT(AT_ID) | COLUMN_BIT(AT_PARENT) | COLUMN_BIT(AT_DEPTH) |
				       COLUMN_BIT(AT_PRUNED) | call_columns_shown(view, options),
			      .name_title = options->direction == TREE_CALLERS ? "Function and its callers"
									       : "Function",
			      .row_count = report.lines.len,
			      .fill = fill,
			      .context = &report};
	if (options->style.format == REPORT_JSON) {
		write_json(&report, &sheet, out);
		return;
	}
	if (options->style.format == REPORT_TEXT)
		sheet.shown &= ~(COLUMN_BIT(AT_SELF) | COLUMN_BIT(AT_MODULE));
	SCOPED(strbuf_deinit) struct strbuf footer = {0};
	add_footer(&report, &footer);
	call_columns_add_legend(view, &footer);
	report_write_sheet(&sheet, options, strbuf_str(&footer), out);
}
