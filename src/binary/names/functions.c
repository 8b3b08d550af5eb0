#include "binary/names/functions.h"

#include "binary/names/demangle.h"

void function_table_deinit(struct function_table *table)
{
	strset_deinit(&table->keys);
	vec_deinit(&table->frames);
	arena_deinit(&table->arena);
	arena_deinit(&table->answers);
	strbuf_deinit(&table->scratch);
}

static uint32_t add(struct function_table *table, struct str name, struct str linkage_name)
{
	uint32_t id = strset_add(&table->keys, name);
	if (id == table->frames.len)
		vec_push(&table->frames,
			 (struct symbol_frame){.name = table->keys.items.data[id].ptr,
					       .linkage_name = arena_copy(&table->arena, linkage_name),
					       .file = "",
					       .declared_file = ""});
	return id;
}

uint32_t function_table_add_name(struct function_table *table, struct str name)
{
	return add(table, name, STR(""));
}

uint32_t function_table_add_symbol(struct function_table *table, struct str symbol)
{
	symbol = symbol_base_name(symbol);
	table->scratch.len = 0;
	return demangle(symbol, &table->scratch) ? add(table, strbuf_str(&table->scratch), symbol)
						 : function_table_add_name(table, symbol);
}

uint32_t function_table_add_local(struct function_table *table, uint32_t function, const char *file,
				  uint32_t line, uint16_t column)
{
	struct symbol_frame local = table->frames.data[function];
	table->scratch.len = 0;
	strbuf_printf(&table->scratch, "%s%c%s:%u:%u", local.name, 0, file, line, column);
	uint32_t id = strset_add(&table->keys, strbuf_str(&table->scratch));
	local.declared_file = file;
	local.declared_line = line;
	local.declared_column = column;
	local.is_local = true;
	if (id == table->frames.len)
		vec_push(&table->frames, local);
	return id;
}

void function_table_forget_answers(struct function_table *table)
{
	arena_deinit(&table->answers);
}

void function_table_answer(struct function_table *table, const struct symbol_frame *frames, size_t count,
			   struct symbol_query *query)
{
	struct symbol_frame *copy = arena_alloc(&table->answers, count * sizeof *copy);
	memcpy(copy, frames, count * sizeof *copy);
	query->frames = copy;
	query->frame_count = count;
}
