/*
 * The strings, symbols, frames and stacks of a page. They hold only what its samples and calls use, without
 * addresses, and the runs of a diff share them by name. Id 0 of each is the empty entry.
 *
 * A page's stack has a place for each frame of the profile's stack, and says what the view's filters made
 * of it. So the viewer can give each call its true caller, and can put its own filters on top.
 */
#pragma once

#include "analysis/view/own_code.h"
#include "base/map.h"
#include "render/html/context.h"

struct page_symbol {
	uint32_t name, module, file, line;
};

struct page_tables {
	struct strset strings;
	VEC(struct page_symbol) symbols;
	struct map symbol_index;
	struct strset frames; /* each is the bytes of a struct page_frame */
	struct stacks stacks;
	struct page_context context;
};

void page_tables_init(struct page_tables *tables, bool is_diff);
void page_tables_deinit(struct page_tables *tables);
/* Appends the context, symbols, frames and stacks, each table after its length. */
void page_tables_pack(const struct page_tables *tables, struct strbuf *numbers);

/* Puts one view's stacks into the tables as they are asked for. */
struct stack_import {
	struct page_tables *tables;
	const struct view *view;
	id_vec symbols, frames, stacks; /* the page's id for each of the view's, or NO_ID so far */
	id_vec pending;
	struct own_place
		*own_places; /* owned; unless NULL, the stacks say which frames are the program's own */
};

void stack_import_init(struct stack_import *import, struct page_tables *tables, const struct view *view);
void stack_import_deinit(struct stack_import *import);
/* The page's stack for one of the profile's. */
uint32_t stack_import(struct stack_import *import, uint32_t stack);
/* The page's symbol for one of the view's. */
uint32_t stack_import_symbol(struct stack_import *import, uint32_t id);
