#include <sys/param.h>

#include "base/text.h"
#include "render/name_fit.h"
#include "render/quantity.h"
#include "render/report/sheet.h"

enum { GUTTER = 2, WIDEST_WORDS = 28, NAME_ROOM = 40, LEAST_NAME_ROOM = 12 };

struct layout {
	const struct sheet *sheet;
	const struct report_style *style;
	size_t order[MOST_COLUMNS], widths[MOST_COLUMNS]; /* both by position */
	size_t count;
	struct strbuf line, scratch;
};

static void layout_deinit(struct layout *layout)
{
	strbuf_deinit(&layout->line);
	strbuf_deinit(&layout->scratch);
}

void add_tinted(struct strbuf *out, const struct report_style *style, enum tint tint, struct str text)
{
	static const char *const codes[TINT_COUNT] = {
		[TINT_HOT] = "31",    [TINT_WARM] = "33", [TINT_GOOD] = "32",
		[TINT_KERNEL] = "36", [TINT_FAINT] = "2", [TINT_STRONG] = "1"};
	if (style->colour && tint != TINT_NONE && text.len)
		strbuf_printf(out, "\033[%sm%.*s\033[0m", codes[tint], STR_ARG(text));
	else
		strbuf_add(out, text);
}

static const struct column *column_at(const struct layout *layout, size_t position)
{
	return &layout->sheet->columns[layout->order[position]];
}

static struct str title_at(const struct layout *layout, size_t position)
{
	const struct column *column = column_at(layout, position);
	const char *name_title = layout->sheet->name_title;
	return str_from(column->type == COLUMN_NAME && name_title ? name_title : column->title);
}

static void choose_columns(struct layout *layout)
{
	const struct sheet *sheet = layout->sheet;
	for (enum column_type rank = COLUMN_FLAG; rank <= COLUMN_NAME; rank++)
		for (size_t i = 0; i < MOST_COLUMNS; i++)
			if ((sheet->shown & COLUMN_BIT(i)) && sheet->columns[i].title &&
			    MAX(sheet->columns[i].type, COLUMN_FLAG) == rank)
				layout->order[layout->count++] = i;
}

/* The cell's text with its lead and mark, before any fitting. It lasts until the scratch is next used. */
static struct str cell_text(struct layout *layout, const struct column *column, const struct cell *cell)
{
	struct strbuf *out = &layout->scratch;
	out->len = 0;
	if (cell->is_absent || cell->is_blank)
		return STR("");
	strbuf_add(out, cell->lead);
	if (column->is_change && !cell->text.len && (cell->number > 0 || cell->real > 0))
		strbuf_add_char(out, '+');
	if (column->type == COLUMN_COST)
		strbuf_add(out, str_from(quantity_text(cell_view(layout->sheet, cell), cell->number).digits));
	else if (column->type == COLUMN_COUNT)
		strbuf_add(out, str_from(cost_text(cell->number, 0).digits));
	else if (column->type == COLUMN_DURATION)
		strbuf_add(out, str_from(duration_text((double)cell->number).digits));
	else if (column->type == COLUMN_MEAN_DURATION)
		strbuf_add(out, str_from(duration_text(cell->real).digits));
	else if (column->type == COLUMN_PERCENT && !cell->text.len)
		strbuf_printf(out, "%.2f%%", cell->real);
	else if (column->type == COLUMN_RATIO)
		strbuf_printf(out, "%.3g", cell->real);
	else
		strbuf_add(out, cell->text);
	strbuf_add(out, cell->mark);
	return strbuf_str(out);
}

static void drop_column(struct layout *layout, size_t position)
{
	for (layout->count--; position < layout->count; position++) {
		layout->order[position] = layout->order[position + 1];
		layout->widths[position] = layout->widths[position + 1];
	}
}

/* A column that is blank throughout is dropped. */
static void measure_columns(struct layout *layout)
{
	for (size_t row = 0; row < layout->sheet->row_count; row++) {
		struct cell cells[MOST_COLUMNS];
		sheet_fill(layout->sheet, row, cells);
		for (size_t i = 0; i < layout->count; i++) {
			size_t width =
				text_width(cell_text(layout, column_at(layout, i), &cells[layout->order[i]]));
			layout->widths[i] = MAX(layout->widths[i], width);
		}
	}
	for (size_t i = layout->count - 1; i-- > 0;) {
		if (!layout->widths[i]) {
			drop_column(layout, i);
			continue;
		}
		if (layout->style->width)
			layout->widths[i] = MIN(layout->widths[i], WIDEST_WORDS);
		layout->widths[i] = MAX(layout->widths[i], title_at(layout, i).len);
	}
}

static size_t width_before_name(const struct layout *layout)
{
	size_t width = 0;
	for (size_t i = 0; i + 1 < layout->count; i++)
		width += layout->widths[i] + GUTTER;
	return width;
}

static bool drop_finest_detail(struct layout *layout)
{
	size_t finest = 0;
	for (size_t i = 1; i < layout->count; i++)
		if (column_at(layout, i)->detail >= column_at(layout, finest)->detail)
			finest = i;
	bool found = column_at(layout, finest)->detail;
	if (found)
		drop_column(layout, finest);
	return found;
}

static void fit_to_width(struct layout *layout)
{
	size_t width = layout->style->width ? layout->style->width : SIZE_MAX;
	size_t wanted = MIN(layout->widths[layout->count - 1], NAME_ROOM);
	while (width_before_name(layout) + wanted > width && drop_finest_detail(layout))
		continue;
	for (size_t i = 0; i < layout->count && width_before_name(layout) + wanted > width;) {
		if (column_at(layout, i)->is_spare)
			drop_column(layout, i);
		else
			i++;
	}
	if (column_at(layout, layout->count - 1)->is_verbatim)
		width = SIZE_MAX;
	layout->widths[layout->count - 1] = width - MIN(width, width_before_name(layout));
}

static void add_padded(struct layout *layout, size_t position, struct str text, enum tint tint)
{
	SCOPED(strbuf_deinit) struct strbuf fitted = {0};
	name_add_fitted(&fitted, text, layout->widths[position]);
	int padding = (int)(layout->widths[position] - text_width(strbuf_str(&fitted)));
	int before = column_at(layout, position)->type == COLUMN_WORDS ? 0 : padding;
	strbuf_printf(&layout->line, "%*s", before, "");
	add_tinted(&layout->line, layout->style, tint, strbuf_str(&fitted));
	strbuf_printf(&layout->line, "%*s", padding - before + GUTTER, "");
}

static void finish_line(struct layout *layout, const struct cell *name, FILE *out)
{
	size_t room = layout->widths[layout->count - 1],
	       taken = text_width(name->lead) + text_width(name->mark);
	layout->scratch.len = 0;
	__auto_type fit = layout->sheet->fit_name ? layout->sheet->fit_name : name_add_fitted;
	fit(&layout->scratch, name->text, MAX(room, taken + LEAST_NAME_ROOM) - taken);
	add_tinted(&layout->line, layout->style, TINT_FAINT, name->lead);
	add_tinted(&layout->line, layout->style, name->tint, strbuf_str(&layout->scratch));
	add_tinted(&layout->line, layout->style, TINT_FAINT, name->mark);
	while (layout->line.len && vec_last(&layout->line) == ' ')
		layout->line.len--;
	fprintf(out, "%s\n", strbuf_cstr(&layout->line));
	layout->line.len = 0;
}

void sheet_write_text(const struct sheet *sheet, const struct report_style *style, FILE *out)
{
	if (!sheet->row_count)
		return;
	SCOPED(layout_deinit) struct layout layout = {.sheet = sheet, .style = style};
	choose_columns(&layout);
	measure_columns(&layout);
	fit_to_width(&layout);
	size_t name = layout.count - 1;
	fputc('\n', out);
	for (size_t i = 0; i < name; i++)
		add_padded(&layout, i, title_at(&layout, i), TINT_STRONG);
	finish_line(&layout, &(struct cell){.text = title_at(&layout, name), .tint = TINT_STRONG}, out);
	for (size_t row = 0; row < sheet->row_count; row++) {
		struct cell cells[MOST_COLUMNS];
		sheet_fill(sheet, row, cells);
		for (size_t i = 0; i < name; i++) {
			const struct cell *cell = &cells[layout.order[i]];
			add_padded(&layout, i, cell_text(&layout, column_at(&layout, i), cell), cell->tint);
		}
		finish_line(&layout, &cells[layout.order[name]], out);
	}
}
