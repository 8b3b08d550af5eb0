/*
 * An input that has a call graph but no stacks leaves only estimates in a page's stacks. The page also gets
 * the exact rows of `cairn report`, for its table of functions and their callers.
 */
#pragma once

#include "render/html/series.h"

/* Adds an object to the open array for each metric that has exact rows under the view's filters. */
void edges_write_all(const struct series_output *output, const struct view *view);
