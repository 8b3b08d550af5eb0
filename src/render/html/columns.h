/* The samples of one series as packed columns, which deflate far better than rows do. */
#pragma once

#include "base/strbuf.h"

/* Which columns a series has. */
enum series_flag { TIMED = 1, TRACED = 2, LABELLED = 4, TICKED = 8, FREED = 16 };

/* A sample in the page's ids. Times count from the start of the profile. */
struct page_sample {
	int64_t time, weight, count;
	int64_t tick;  /* in a diff: what one tick of the sampling added to the weight */
	int64_t freed; /* for a block of the heap */
	uint32_t stack, labels;
};

enum page_column { STACKS, WEIGHTS, COUNTS, TIMES, LABEL_SETS, TICKS, FREEING_TIMES, PAGE_COLUMN_COUNT };

struct page_columns {
	struct strbuf columns[PAGE_COLUMN_COUNT];
	size_t length;
	unsigned flags;
	struct page_sample last; /* times are kept as the difference from the one before */
};

/* Empties it, for a series with these flags. It starts zero-initialized. */
void page_columns_start(struct page_columns *columns, unsigned flags);
void page_columns_add(struct page_columns *columns, const struct page_sample *sample);
/* Appends those that its flags call for. */
void page_columns_pack(const struct page_columns *columns, struct strbuf *numbers);
void page_columns_deinit(struct page_columns *columns);
