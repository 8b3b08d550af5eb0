#include "render/html/columns.h"

#include "render/html/packing.h"

void page_columns_start(struct page_columns *columns, unsigned flags)
{
	for (size_t i = 0; i < PAGE_COLUMN_COUNT; i++)
		columns->columns[i].len = 0;
	columns->length = 0;
	columns->flags = flags;
	columns->last = (struct page_sample){0};
}

/* A column that most series lack starts with the first value that is not 0, and makes up for those before. */
static inline void add_if_any(struct page_columns *columns, enum page_column column, enum series_flag flag,
			      int64_t value)
{
	if (!(columns->flags & flag)) {
		if (!value)
			return;
		columns->flags |= flag;
		for (size_t i = 0; i < columns->length; i++)
			pack(&columns->columns[column], 0);
	}
	pack(&columns->columns[column], value);
}

void page_columns_add(struct page_columns *columns, const struct page_sample *sample)
{
	pack(&columns->columns[STACKS], sample->stack);
	pack(&columns->columns[WEIGHTS], sample->weight);
	pack(&columns->columns[COUNTS], sample->count);
	add_if_any(columns, TIMES, TIMED, sample->time - columns->last.time);
	add_if_any(columns, LABEL_SETS, LABELLED, sample->labels);
	add_if_any(columns, TICKS, TICKED, sample->tick);
	add_if_any(columns, FREEING_TIMES, FREED, sample->freed - columns->last.freed);
	columns->last = *sample;
	columns->length++;
}

void page_columns_pack(const struct page_columns *columns, struct strbuf *numbers)
{
	for (size_t i = 0; i < PAGE_COLUMN_COUNT; i++)
		strbuf_add(numbers, strbuf_str(&columns->columns[i]));
}

void page_columns_deinit(struct page_columns *columns)
{
	for (size_t i = 0; i < PAGE_COLUMN_COUNT; i++)
		strbuf_deinit(&columns->columns[i]);
}
