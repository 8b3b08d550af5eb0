/* The source files that --embed-source puts in a page. */
#pragma once

#include "analysis/annotate/source_file.h"
#include "analysis/view/view.h"
#include "base/json_writer.h"

/* Adds an object to the open array for each of the view's hot files: its lines, or why they are missing. */
void sources_write(struct json_writer *json, const struct view *view, const struct source_paths *paths);
