#include "render/svg/data.h"

#include <math.h>

#include "render/html/packing.h"
#include "render/svg/captions.h"
#include "render/svg/looks.h"

/* A caption and a width. A gap between two boxes is one too, without the caption. */
struct figures {
	cost_t self, total;
	double width;
	bool is_gap;
};

enum column { CLIMBS, LOOKS, FIGURES, GAPS, COLUMN_COUNT };

struct packer {
	const struct flame_graph *graph;
	struct strbuf columns[COLUMN_COUNT]; /* each has a number for each box */
	struct strbuf figure_texts;
	VEC(struct figures) figures;
	struct table known_figures;
};

static void packer_deinit(struct packer *packer)
{
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		strbuf_deinit(&packer->columns[i]);
	strbuf_deinit(&packer->figure_texts);
	vec_deinit(&packer->figures);
	table_deinit(&packer->known_figures);
}

static void add_text(struct strbuf *texts, struct str text)
{
	strbuf_add(texts, text);
	strbuf_add_char(texts, '\0');
}

/* `box` is NULL for a gap. */
static uint32_t add_figures(struct packer *packer, struct figures figures, const struct box *box,
			    const struct call_stats *stats)
{
	struct strbuf *texts = &packer->figure_texts;
	if (box)
		caption_add_figures(texts, packer->graph, box, stats);
	strbuf_add_char(texts, '\0');
	if (figures.width < 0x1p53 && figures.width == floor(figures.width))
		strbuf_add_u64(texts, (uint64_t)figures.width);
	else
		strbuf_printf(texts, "%.17g", figures.width);
	strbuf_add_char(texts, '\0');
	return (uint32_t)vec_push(&packer->figures, figures);
}

/* Most boxes hold a sample or two, so few of their captions differ. */
static uint32_t intern_figures(struct packer *packer, struct figures figures, const struct box *box)
{
	struct probe probe =
		table_probe(&packer->known_figures,
			    hash_pair(box ? (uint64_t)figures.total : (uint64_t)(cost_t)figures.width,
				      (uint64_t)figures.self));
	for (uint32_t id; (id = table_next(&packer->known_figures, &probe)) != NO_ID;) {
		const struct figures *known = &packer->figures.data[id];
		if (known->self == figures.self && known->total == figures.total &&
		    known->width == figures.width && known->is_gap == figures.is_gap)
			return id;
	}
	return table_insert(&packer->known_figures, &probe, add_figures(packer, figures, box, NULL));
}

/* Ids mostly come in order of first use, so 0 stands for one more than the highest so far. */
static void pack_id(struct strbuf *column, uint32_t id, uint32_t *next_new)
{
	strbuf_add_uleb(column, id == *next_new ? 0 : id + (uint64_t)1);
	*next_new = MAX(*next_new, id + 1);
}

static void pack_boxes(struct packer *packer, const struct call_stats *stats)
{
	const struct flame_graph *graph = packer->graph;
	AUTO_VEC VEC(double) next_starts = {0};
	uint32_t next_depth = 0, next_look = 0, next_figures = 0;
	vec_foreach (box, &graph->boxes) {
		strbuf_add_uleb(&packer->columns[CLIMBS], next_depth - box->depth);
		next_depth = box->depth + 1;
		pack_id(&packer->columns[LOOKS], box->look, &next_look);

		struct figures figures = {box->self, box->total, box->width, false};
		const struct call_stats *own_stats = stats ? &stats[box - graph->boxes.data] : NULL;
		pack_id(&packer->columns[FIGURES],
			own_stats || graph->comparison ? add_figures(packer, figures, box, own_stats)
						       : intern_figures(packer, figures, box),
			&next_figures);

		vec_resize(&next_starts, box->depth + 2, 0);
		double *next = &next_starts.data[box->depth];
		struct figures gap = {.width = box->start - next[0], .is_gap = true};
		strbuf_add_uleb(&packer->columns[GAPS],
				gap.width > 0 ? intern_figures(packer, gap, NULL) + 1 : 0);
		next[0] = box->start + box->width;
		next[1] = box->start;
	}
}

/* Each field of all the looks in turn, since like texts compress better together. */
static void add_looks(struct strbuf *texts, const struct flame_graph *graph)
{
	vec_foreach (look, &graph->looks)
		add_text(texts, look->name);
	vec_foreach (look, &graph->looks) {
		look_add_fill(texts, graph, look);
		strbuf_add_char(texts, '\0');
	}
	vec_foreach (look, &graph->looks) {
		svg_add_colour(texts, look_outline_colour(graph, look));
		strbuf_add_char(texts, '\0');
		look_add_classes(texts, look);
		strbuf_add_char(texts, '\0');
		caption_add_origin(texts, look);
		strbuf_add_char(texts, '\0');
	}
}

static void add_layout(struct strbuf *numbers, const struct layout *layout)
{
	strbuf_add_uleb(numbers, layout->rows.len);
	vec_foreach (row, &layout->rows) {
		strbuf_add_uleb(numbers, row->top);
		strbuf_add_uleb(numbers, row->height);
	}
	strbuf_add_uleb(numbers, layout->drawn.len);
	for (size_t i = 0; i < layout->drawn.len; i++)
		strbuf_add_uleb(numbers, layout->drawn.data[i] - (i ? layout->drawn.data[i - 1] : 0));
}

static void write_part(const char *id, const struct strbuf *bytes, FILE *out)
{
	fprintf(out, "<metadata id=\"%s\">", id);
	packed_write(strbuf_str(bytes), out);
	fputs("</metadata>\n", out);
}

void flame_data_write(const struct layout *layout, const struct call_stats *stats, FILE *out)
{
	const struct flame_graph *graph = layout->graph;
	SCOPED(packer_deinit) struct packer packer = {.graph = graph};
	pack_boxes(&packer, stats);

	SCOPED(strbuf_deinit) struct strbuf texts = {0}, numbers = {0};
	add_looks(&texts, graph);
	strbuf_add(&texts, strbuf_str(&packer.figure_texts));
	vec_foreach (name, &graph->omitted.items)
		add_text(&texts, *name);
	write_part("texts", &texts, out);

	const size_t counts[] = {graph->looks.len, packer.figures.len, graph->boxes.len, graph->is_pruned};
	for (size_t i = 0; i < ARRAY_LEN(counts); i++)
		strbuf_add_uleb(&numbers, counts[i]);
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		strbuf_add(&numbers, strbuf_str(&packer.columns[i]));
	add_layout(&numbers, layout);
	write_part("numbers", &numbers, out);
}
