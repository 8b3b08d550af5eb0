/* The tables that the threads of a Firefox Profiler file share. Each is an object of columns. */
#pragma once

#include "analysis/view/timeline.h"
#include "base/json_writer.h"
#include "base/map.h"

/* Each map numbers what the timeline uses. */
struct firefox_tables {
	const struct view *view;
	uint32_t *row_of_stack;	  /* for each stack of the view; NO_ID if it has none */
	VEC(struct stack) stacks; /* of rows; a root's parent is NO_ID */
	struct map frames;	  /* by the profile's frame and its depth of inlining */
	struct map symbols, modules, files;
	struct symbol_place *sources;
	struct strset strings;
};

void firefox_tables_init(struct firefox_tables *tables, const struct view *view,
			 const struct timeline *timeline);
void firefox_tables_deinit(struct firefox_tables *tables);
/* The members "libs" and "shared" of the file. */
void firefox_tables_write(struct firefox_tables *tables, struct json_writer *json);

/* A table without rows. `columns` has their names, with spaces between. */
void firefox_write_empty_table(struct json_writer *json, const char *key, const char *columns);

/* An array with one value for each `row` below `count`, which the call `write_value` writes. */
#define FIREFOX_COLUMN(json, key, row, count, write_value)     \
	do {                                                   \
		json_begin_array(json, key);                   \
		for (size_t row = 0; (row) < (count); (row)++) \
			(write_value);                         \
		json_end_array(json);                          \
	} while (0)

static inline void json_id_or_null(struct json_writer *json, uint32_t id)
{
	if (id == NO_ID)
		json_null(json, NULL);
	else
		json_uint(json, NULL, id);
}
