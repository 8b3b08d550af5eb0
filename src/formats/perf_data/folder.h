/* The folder of `perf record --threads`: the header is in `data`, and each CPU's records in a `data.N`. */
#pragma once

#include "formats/perf_data/file.h"

#define PERF_FOLDER_HEADER "data"

/* Reads all those files side by side, and finishes `order`. A damaged one is a warning. */
void perf_folder_read(const char *folder, struct perf_header *header, struct record_order *order,
		      struct builder *builder);
