/*
 * An input that has a call graph but no stacks leaves only estimates in a page's stacks. The page also gets
 * the exact rows of `cairn report`, for its table of functions and their callers.
 */
#pragma once

#include "base/json_writer.h"
#include "render/html/runs.h"
#include "render/html/tables.h"

/* Adds an object to the open array for each metric that has exact rows. `index` is the run's. */
void edges_write(struct json_writer *json, struct page_tables *tables, const struct page_run *run,
		 size_t index);
