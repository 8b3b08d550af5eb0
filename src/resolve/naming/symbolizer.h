/* The symbol sources of one module, asked as one. Zero-initialized has none. */
#pragma once

#include "binary/names/symbol_source.h"

/* Cairn's own table, in the order in which they are asked. It ends with NULL. */
extern const struct symbol_source *const symbol_sources[];

struct open_source {
	const struct symbol_source *source;
	void *state; /* NULL if it has nothing to say, or has not been announced */
};

struct symbolizer {
	struct code_origin origin;
	VEC(struct open_source) sources;
};

void symbolizer_init(struct symbolizer *symbolizer, const struct symbol_source *const *table,
		     struct code_origin origin);
/* For a file by itself, outside any recording. The binary must outlive it. */
void symbolizer_init_for_binary(struct symbolizer *symbolizer, struct binary *binary);
void symbolizer_deinit(struct symbolizer *symbolizer);

/* Whether mapping this file announces one of the sources, rather than bringing code. */
bool is_announcement(const struct symbol_source *const *table, struct str path);

/* Each of these calls its namesake in every source. */
void symbolizer_map(struct symbolizer *symbolizer, const struct code_mapping *mapping);
void symbolizer_refresh(struct symbolizer *symbolizer);
void symbolizer_lookup(struct symbolizer *symbolizer, struct symbol_query *queries, size_t count);
/* The best that any source has to offer; MODULE_UNEXAMINED if none says. */
enum module_state symbolizer_module_state(struct symbolizer *symbolizer);

/* For asking one source for more than names. NULL unless it is open. */
void *symbolizer_source_state(const struct symbolizer *symbolizer, const struct symbol_source *source);
