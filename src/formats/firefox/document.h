/*
 * A Firefox Profiler file in memory. It has two forms. Gecko, which the browser writes, has tables of rows
 * with a schema, a string for each frame, and a whole profile for each child process. The processed form has
 * tables of columns, which over its versions have moved from each thread to `shared`. Here both are columns,
 * and a column that a thread lacks is looked for in its process.
 */
#pragma once

#include "base/arena.h"
#include "base/input.h"
#include "base/vec.h"

enum column {
	STACK_PREFIX,
	STACK_PREFIX_OFFSET,
	STACK_FRAME,
	FRAME_LOCATION,
	FRAME_FUNCTION,
	FRAME_ADDRESS,
	FRAME_LIBRARY,
	FRAME_INLINE_DEPTH,
	FRAME_LINE,
	FRAME_CATEGORY,
	FUNCTION_NAME,
	FUNCTION_RESOURCE,
	FUNCTION_FILE,
	FUNCTION_SOURCE,
	FUNCTION_LINE,
	FUNCTION_IS_SCRIPT,
	RESOURCE_LIBRARY,
	RESOURCE_NAME,
	SOURCE_FILE,
	SAMPLE_STACK,
	SAMPLE_TIME, /* this and the next two are in millionths, so times are nanoseconds */
	SAMPLE_TIME_DELTA,
	SAMPLE_WEIGHT,
	SAMPLE_CPU_DELTA,
	COLUMN_COUNT
};

#define NO_CELL INT64_MIN /* for null, and past a column's end */

typedef VEC(int64_t) cell_vec;

struct gecko_library {
	struct str path, name, code_id;
	uint64_t start, end, offset; /* in Gecko only */
};

struct gecko_tables {
	cell_vec columns[COLUMN_COUNT];
	VEC(struct str) strings;
	VEC(struct gecko_library) libraries;
};

struct gecko_thread {
	struct gecko_tables tables;
	struct str name, process_name, pid, tid, weight_type;
};

struct gecko_process {
	struct gecko_tables shared;
	VEC(struct gecko_thread) threads;
	VEC(struct str) categories;
	struct str cpu_unit;
	int64_t start; /* nanoseconds from the Unix epoch, or 0 */
};

/* Zero-initialized is empty. */
struct gecko_document {
	VEC(struct gecko_process) processes; /* the outermost last */
	struct arena texts;
	bool cut_short;
};

void gecko_document_deinit(struct gecko_document *document);
struct error *gecko_document_read(struct gecko_document *document, struct input *input);

static inline int64_t cell_at(const cell_vec *column, int64_t row)
{
	return row >= 0 && (uint64_t)row < column->len ? column->data[row] : NO_CELL;
}
