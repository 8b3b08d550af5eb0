/* The tables that Go (1.18 and later) keeps for its own stack traces, and that stripping leaves in place. */
#pragma once

#include "binary/binary.h"
#include "binary/names/functions.h"

struct go_tables;

/* NULL unless the image has such tables. It must outlive them. */
struct go_tables *go_tables_create(struct image *image);
void go_tables_destroy(struct go_tables *go);

/* Appends the frames at `address`, outermost first; none if it is not Go code. */
void go_tables_lookup(const struct go_tables *go, uint64_t address, struct function_table *functions,
		      symbol_frame_vec *frames);
bool go_tables_frame(const struct go_tables *go, uint64_t address, struct go_frame *frame);
