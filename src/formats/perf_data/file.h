/* The records of one file of a recording, and the zstd stream that may run through them. */
#pragma once

#include "base/input.h"
#include "base/strbuf.h"
#include "formats/perf_data/header.h"
#include "formats/perf_data/order.h"

/* Set the first three fields, which are borrowed; the rest starts as zero. */
struct perf_file {
	struct input *input;
	struct perf_header *header; /* takes perf's own records */
	struct record_order *order; /* takes the kernel's */
	uint64_t latest;	    /* of the times so far */
	struct ZSTD_DCtx_s *decompressor;
	struct strbuf unpacked; /* may end with the start of a record */
};

void perf_file_deinit(struct perf_file *file);
/* Reads the records that start before the offset `end`, or if that is 0 for as long as there is input. */
struct error *perf_file_read(struct perf_file *file, uint64_t end);
