#include "render/html/tables.h"

#include "render/html/packing.h"

struct page_frame {
	uint32_t symbol, file, line;
	uint32_t traits; /* enum frame_kind, plus the TRAIT_ flags */
};
/* Above every value that a frame's kind can hold. */
#define TRAIT_INLINED (1u << 8 * sizeof((struct frame){0}).kind)
#define TRAIT_PLUMBING (TRAIT_INLINED << 1)

static uint32_t add_frame(struct page_tables *tables, struct page_frame frame)
{
	return strset_add(&tables->frames, (struct str){(const char *)&frame, sizeof frame});
}

void page_tables_init(struct page_tables *tables, bool is_diff)
{
	*tables = (struct page_tables){0};
	strset_add(&tables->strings, STR(""));
	vec_push(&tables->symbols, (struct page_symbol){0});
	add_frame(tables, (struct page_frame){0});
	stacks_init(&tables->stacks);
	page_context_init(&tables->context, &tables->strings, is_diff);
}

void page_tables_deinit(struct page_tables *tables)
{
	strset_deinit(&tables->strings);
	vec_deinit(&tables->symbols);
	map_deinit(&tables->symbol_index);
	strset_deinit(&tables->frames);
	stacks_deinit(&tables->stacks);
	page_context_deinit(&tables->context);
}

static void pack_row(struct strbuf *numbers, const void *row, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
		uint32_t field;
		memcpy(&field, (const char *)row + at, sizeof field);
		pack(numbers, field);
	}
}

void page_tables_pack(const struct page_tables *tables, struct strbuf *numbers)
{
	page_context_pack(&tables->context, numbers);
	pack(numbers, (int64_t)tables->symbols.len);
	vec_foreach (symbol, &tables->symbols)
		pack_row(numbers, symbol, sizeof *symbol);
	pack(numbers, (int64_t)tables->frames.items.len);
	vec_foreach (frame, &tables->frames.items)
		pack_row(numbers, frame->ptr, frame->len);
	pack(numbers, (int64_t)tables->stacks.len);
	for (uint32_t i = 1; i < tables->stacks.len; i++) {
		pack(numbers, i - tables->stacks.data[i].parent);
		pack(numbers, tables->stacks.data[i].frame);
	}
}

void stack_import_init(struct stack_import *import, struct page_tables *tables, const struct view *view)
{
	*import = (struct stack_import){.tables = tables, .view = view};
	vec_resize(&import->symbols, view->symbols.len, 0xff);
	vec_resize(&import->frames, view->profile->frames.len, 0xff);
	vec_resize(&import->stacks, view->profile->stacks.len, 0xff);
	import->stacks.data[EMPTY_STACK] = EMPTY_STACK;
}

void stack_import_deinit(struct stack_import *import)
{
	vec_deinit(&import->symbols);
	vec_deinit(&import->frames);
	vec_deinit(&import->stacks);
	vec_deinit(&import->pending);
	free(import->own_places);
}

static uint32_t import_string(struct stack_import *import, uint32_t string)
{
	return strset_add(&import->tables->strings, profile_str(import->view->profile, string));
}

uint32_t stack_import_symbol(struct stack_import *import, uint32_t id)
{
	if (import->symbols.data[id] != NO_ID)
		return import->symbols.data[id];
	struct page_tables *tables = import->tables;
	const struct profile *profile = import->view->profile;
	const struct symbol *symbol = &import->view->symbols.data[id];
	const struct function *function = &profile->functions.data[symbol->function];
	struct page_symbol row = {.name = strset_add(&tables->strings, symbol->name), .line = function->line};
	row.module = strset_add(&tables->strings, str_from(profile_module_name(profile, symbol->module)));
	row.file = import_string(import, function->file);
	uint32_t *slot = map_slot(&tables->symbol_index,
				  id_pair(row.name, tables->context.is_diff ? 0 : symbol->module));
	if (*slot == NO_ID)
		*slot = (uint32_t)vec_push(&tables->symbols, row);
	return import->symbols.data[id] = *slot;
}

static uint32_t traits_of(const struct frame *frame)
{
	return frame->kind | (frame->inlined ? TRAIT_INLINED : 0) | (frame->plumbing ? TRAIT_PLUMBING : 0);
}

static uint32_t import_frame(struct stack_import *import, uint32_t id)
{
	if (import->frames.data[id] != NO_ID)
		return import->frames.data[id];
	const struct profile *profile = import->view->profile;
	const struct frame *frame = &profile->frames.data[id];
	struct page_frame row = {.symbol = stack_import_symbol(import, view_frame_symbol(import->view, id)),
				 .line = frame->line,
				 .traits = traits_of(frame)};
	row.file = import_string(import,
				 frame->file ? frame->file : profile->functions.data[frame->function].file);
	return import->frames.data[id] = add_frame(import->tables, row);
}

/* It has no symbol. The viewer mixes frames itself, so it must still know a script's, and the plumbing. */
static uint32_t import_hidden_frame(struct stack_import *import, uint32_t id)
{
	const struct frame *frame = &import->view->profile->frames.data[id];
	bool affects_mixing = import->view->options.frames == FRAMES_MIXED &&
			      (frame->plumbing || frame->kind == FRAME_SCRIPT);
	return add_frame(import->tables,
			 (struct page_frame){.traits = affects_mixing ? traits_of(frame) : 0});
}

/* The innermost frame, and below it two bits: whether that is the program's own, and whether the filters drop
 * what is spent with exactly this stack. */
static uint32_t import_innermost(struct stack_import *import, uint32_t stack)
{
	const struct view *view = import->view;
	uint32_t id = view->profile->stacks.data[stack].frame, shown = view->stack_of[stack];
	uint32_t frame = view->keeps_call[stack] ? import_frame(import, id) : import_hidden_frame(import, id);
	bool is_own = import->own_places && shown != NO_ID && import->own_places[shown].function == shown;
	return frame << 2 | (uint32_t)is_own << 1 | (shown == NO_ID);
}

uint32_t stack_import(struct stack_import *import, uint32_t stack)
{
	uint32_t *known = import->stacks.data;
	const struct stack *stacks = import->view->profile->stacks.data;
	for (uint32_t at = stack; known[at] == NO_ID; at = stacks[at].parent)
		vec_push(&import->pending, at);
	while (import->pending.len) {
		uint32_t at = vec_pop(&import->pending);
		known[at] = stacks_add(&import->tables->stacks, known[stacks[at].parent],
				       import_innermost(import, at));
	}
	return known[stack];
}
