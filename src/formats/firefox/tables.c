#include "formats/firefox/tables.h"

#include <sys/param.h>

#include "formats/export.h"

enum { RESOURCE_LIBRARY = 1 };

static void number_frame_parts(struct firefox_tables *tables, uint32_t frame)
{
	uint32_t symbol = view_frame_symbol(tables->view, frame);
	map_number(&tables->symbols, symbol);
	if (tables->view->symbols.data[symbol].module)
		map_number(&tables->modules, tables->view->symbols.data[symbol].module);
	if (tables->sources[symbol].file)
		map_number(&tables->files, tables->sources[symbol].file);
}

void firefox_tables_init(struct firefox_tables *tables, const struct view *view,
			 const struct timeline *timeline)
{
	const struct stacks *stacks = view->stacks;
	*tables = (struct firefox_tables){.view = view,
					  .row_of_stack = xcalloc(stacks->len, sizeof *tables->row_of_stack),
					  .sources = export_sources(view)};
	AUTO(free) bool *is_used = xcalloc(stacks->len, sizeof *is_used);
	vec_foreach (track, &timeline->tracks)
		vec_foreach (moment, &track->moments)
			if (moment->stack != NO_ID)
				is_used[moment->stack] = true;
	for (size_t i = stacks->len - 1; i > EMPTY_STACK; i--)
		is_used[stacks->data[i].parent] |= is_used[i];

	AUTO(free) uint8_t *inline_depths = xcalloc(stacks->len, sizeof *inline_depths);
	memset(tables->row_of_stack, 0xff, stacks->len * sizeof *tables->row_of_stack);
	for (uint32_t i = 1; i < stacks->len; i++) {
		struct stack stack = stacks->data[i];
		if (!is_used[i])
			continue;
		if (view->profile->frames.data[stack.frame].inlined && stack.parent != EMPTY_STACK)
			inline_depths[i] = (uint8_t)MIN(inline_depths[stack.parent] + 1, UINT8_MAX);
		number_frame_parts(tables, stack.frame);
		struct stack row = {tables->row_of_stack[stack.parent],
				    map_number(&tables->frames, id_pair(inline_depths[i], stack.frame))};
		tables->row_of_stack[i] = (uint32_t)vec_push(&tables->stacks, row);
	}
}

void firefox_tables_deinit(struct firefox_tables *tables)
{
	free(tables->row_of_stack);
	vec_deinit(&tables->stacks);
	map_deinit(&tables->frames);
	map_deinit(&tables->symbols);
	map_deinit(&tables->modules);
	map_deinit(&tables->files);
	free(tables->sources);
	strset_deinit(&tables->strings);
}

static void begin_table(struct json_writer *json, const char *key, size_t length)
{
	json_begin_object(json, key);
	json_uint(json, "length", length);
}

/* `columns` has names with spaces between, and `value` is JSON. */
static void write_constant_columns(struct json_writer *json, const char *columns, size_t length,
				   const char *value)
{
	for (struct str rest = str_from(columns); rest.len;) {
		json_str(json, NULL, str_next_word(&rest));
		FIREFOX_COLUMN(json, NULL, row, length, json_number(json, NULL, value));
	}
}

void firefox_write_empty_table(struct json_writer *json, const char *key, const char *columns)
{
	begin_table(json, key, 0);
	write_constant_columns(json, columns, 0, "");
	json_end_object(json);
}

static uint32_t member_at(const struct map *numbers, size_t row)
{
	return (uint32_t)numbers->entries.data[row].key;
}

static void write_string(struct firefox_tables *tables, struct json_writer *json, struct str text)
{
	json_uint(json, NULL, strset_add(&tables->strings, text));
}

static void write_line(struct json_writer *json, uint32_t line)
{
	json_id_or_null(json, line ? line : NO_ID);
}

static void write_module(const struct firefox_tables *tables, struct json_writer *json, uint32_t symbol)
{
	uint32_t module = tables->view->symbols.data[symbol].module;
	json_int(json, NULL, module ? (int64_t)map_get(&tables->modules, module) : -1);
}

static void write_stacks(const struct firefox_tables *tables, struct json_writer *json)
{
	const struct stack *stacks = tables->stacks.data;
	size_t length = tables->stacks.len;
	begin_table(json, "stackTable", length);
	FIREFOX_COLUMN(json, "frame", row, length, json_uint(json, NULL, stacks[row].frame));
	FIREFOX_COLUMN(json, "prefixOffset", row, length,
		       json_uint(json, NULL, stacks[row].parent == NO_ID ? 0 : row - stacks[row].parent));
	json_end_object(json);
}

static const struct frame *frame_at(const struct firefox_tables *tables, size_t row)
{
	return &tables->view->profile->frames.data[member_at(&tables->frames, row)];
}

static uint32_t frame_symbol_at(const struct firefox_tables *tables, size_t row)
{
	return view_frame_symbol(tables->view, member_at(&tables->frames, row));
}

/* The profiler keeps addresses in 32 bits. */
static void write_address(struct json_writer *json, uint64_t address)
{
	json_int(json, NULL, address && address <= INT32_MAX ? (int64_t)address : -1);
}

static void write_frames(const struct firefox_tables *tables, struct json_writer *json)
{
	size_t length = tables->frames.entries.len;
	begin_table(json, "frameTable", length);
	FIREFOX_COLUMN(json, "func", row, length,
		       json_uint(json, NULL, map_get(&tables->symbols, frame_symbol_at(tables, row))));
	FIREFOX_COLUMN(json, "lib", row, length, write_module(tables, json, frame_symbol_at(tables, row)));
	FIREFOX_COLUMN(json, "address", row, length, write_address(json, frame_at(tables, row)->address));
	FIREFOX_COLUMN(json, "inlineDepth", row, length,
		       json_uint(json, NULL, tables->frames.entries.data[row].key >> 32));
	FIREFOX_COLUMN(json, "category", row, length, json_uint(json, NULL, frame_at(tables, row)->kind));
	FIREFOX_COLUMN(json, "line", row, length,
		       write_line(json, export_line(&tables->sources[frame_symbol_at(tables, row)],
						    frame_at(tables, row))));
	write_constant_columns(json, "subcategory innerWindowID", length, "0");
	write_constant_columns(json, "nativeSymbol column originalLocation", length, "null");
	json_end_object(json);
}

static void write_functions(struct firefox_tables *tables, struct json_writer *json)
{
	const struct map *symbols = &tables->symbols;
	size_t length = symbols->entries.len;
	begin_table(json, "funcTable", length);
	FIREFOX_COLUMN(json, "name", row, length,
		       write_string(tables, json, tables->view->symbols.data[member_at(symbols, row)].name));
	FIREFOX_COLUMN(json, "resource", row, length, write_module(tables, json, member_at(symbols, row)));
	FIREFOX_COLUMN(json, "source", row, length,
		       json_id_or_null(
			       json, map_get(&tables->files, tables->sources[member_at(symbols, row)].file)));
	FIREFOX_COLUMN(json, "lineNumber", row, length,
		       write_line(json, tables->sources[member_at(symbols, row)].line));
	write_constant_columns(json, "isJS relevantForJS", length, "false");
	write_constant_columns(json, "columnNumber originalLocation", length, "null");
	json_end_object(json);
}

static void write_resources(struct firefox_tables *tables, struct json_writer *json)
{
	const struct profile *profile = tables->view->profile;
	size_t length = tables->modules.entries.len;
	begin_table(json, "resourceTable", length);
	FIREFOX_COLUMN(
		json, "name", row, length,
		write_string(tables, json,
			     str_from(profile_module_name(profile, member_at(&tables->modules, row)))));
	FIREFOX_COLUMN(json, "type", row, length, json_int(json, NULL, RESOURCE_LIBRARY));
	write_constant_columns(json, "host", length, "null");
	json_end_object(json);
}

static void write_sources(struct firefox_tables *tables, struct json_writer *json)
{
	size_t length = tables->files.entries.len;
	begin_table(json, "sources", length);
	FIREFOX_COLUMN(json, "filename", row, length,
		       write_string(tables, json,
				    profile_str(tables->view->profile, member_at(&tables->files, row))));
	write_constant_columns(json, "startLine startColumn", length, "1");
	write_constant_columns(json, "id sourceMapURL content", length, "null");
	json_end_object(json);
}

static void write_library(const struct profile *profile, struct json_writer *json, uint32_t module_id)
{
	const struct module *module = &profile->modules.data[module_id];
	json_begin_object(json, NULL);
	json_string(json, "name", profile_module_name(profile, module_id));
	json_string(json, "debugName", profile_module_name(profile, module_id));
	json_str(json, "path", profile_str(profile, module->path));
	json_str(json, "debugPath", profile_str(profile, module->path));
	json_string(json, "arch", "");
	json_string(json, "breakpadId", "");
	if (module->build_id)
		json_str(json, "codeId", profile_str(profile, module->build_id));
	else
		json_null(json, "codeId");
	json_end_object(json);
}

void firefox_tables_write(struct firefox_tables *tables, struct json_writer *json)
{
	FIREFOX_COLUMN(json, "libs", row, tables->modules.entries.len,
		       write_library(tables->view->profile, json, member_at(&tables->modules, row)));
	json_begin_object(json, "shared");
	write_stacks(tables, json);
	write_frames(tables, json);
	write_functions(tables, json);
	write_resources(tables, json);
	write_sources(tables, json);
	firefox_write_empty_table(json, "nativeSymbols", "libIndex address name functionSize");
	firefox_write_empty_table(json, "sourceLocationTable", "source line column");
	FIREFOX_COLUMN(json, "stringArray", row, tables->strings.items.len,
		       json_str(json, NULL, tables->strings.items.data[row]));
	json_end_object(json);
}
