/* The threads, processes and sets of labels of a page. They hold only what its series use. */
#pragma once

#include "analysis/view/view.h"

struct page_context {
	struct strset *strings; /* the page's */
	bool is_diff; /* its runs share no ids, so threads and processes are known by their names alone */
	struct strset threads, processes; /* each is its packed row */
	struct strbuf label_rows;
	uint32_t label_set_count;
};

void page_context_init(struct page_context *context, struct strset *strings, bool is_diff);
void page_context_deinit(struct page_context *context);
/* Appends the threads, the processes and the sets of labels, each table after its length. */
void page_context_pack(const struct page_context *context, struct strbuf *numbers);

/* Puts one view's threads, processes and labels into the page as they are asked for. */
struct context_import {
	struct page_context *context;
	const struct view *view;
	id_vec label_sets; /* the page's for each of the profile's, or NO_ID so far */
};

void context_import_init(struct context_import *import, struct page_context *context,
			 const struct view *view);
void context_import_deinit(struct context_import *import);
uint32_t context_import_thread(struct context_import *import, uint32_t id);
/* That of the thread `id`. `origin` is time 0 in the page. */
uint32_t context_import_process(struct context_import *import, uint32_t id, int64_t origin);
uint32_t context_import_labels(struct context_import *import, uint32_t id);
