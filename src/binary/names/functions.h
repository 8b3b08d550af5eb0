/*
 * The functions of one module, told apart by their demangled names. So a function has one identity whether a
 * symbol or DWARF names it, and a constructor's variants and a function's clones are that function. Static
 * functions and lambdas may share a name, and are also told apart by where they are declared.
 */
#pragma once

#include "base/strbuf.h"
#include "base/strset.h"
#include "binary/names/symbol.h"

/* Zero-initialized is empty. */
struct function_table {
	struct strset keys;		 /* a name, and for a local function a terminator and its place */
	VEC(struct symbol_frame) frames; /* by id: each function, with no place of execution yet */
	struct arena arena, answers;
	struct strbuf scratch;
};

typedef VEC(struct symbol_frame) symbol_frame_vec;

void function_table_deinit(struct function_table *table);
/* The id of the function that a symbol, mangled or not, belongs to. */
uint32_t function_table_add_symbol(struct function_table *table, struct str symbol);
/* The same for a name that is to stay as it is. */
uint32_t function_table_add_name(struct function_table *table, struct str name);
/* The local function that has the name of `function`, and is declared here. `file` must outlive the table. */
uint32_t function_table_add_local(struct function_table *table, uint32_t function, const char *file,
				  uint32_t line, uint16_t column);
/* Frees the answers so far, which would otherwise pile up in a long recording. */
void function_table_forget_answers(struct function_table *table);
/* Makes a copy of the frames the query's answer. */
void function_table_answer(struct function_table *table, const struct symbol_frame *frames, size_t count,
			   struct symbol_query *query);
