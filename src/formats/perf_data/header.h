/* What a perf.data file says about its recording: in a header and sections, or in records if it is a pipe. */
#pragma once

#include "base/strbuf.h"
#include "base/strset.h"
#include "formats/perf_data/events.h"

#define PERF_MAGIC STR("PERFILE2")
#define PERF_OLD_MAGIC STR("PERFFILE")
#define PERF_SWAPPED_MAGIC STR("2ELIFREP")
enum { PERF_PIPE_HEADER_BYTES = 16 };

struct perf_header {
	struct perf_events events;
	uint16_t machine;
	uint64_t branch_capacity; /* the depth of the CPU's LBR call stack */
	struct strset build_id_paths;
	struct strset build_id_values;
	id_vec build_ids; /* for each path, its value */
	struct strbuf host_name, release, cpu;
	int64_t wall_zero; /* 0 unless it was recorded with -k */
	bool names_this_host, names_this_release;
	bool is_one_of_many; /* its samples are in other files of the folder */
};

/* Where a file keeps its records. */
struct perf_data_section {
	uint64_t offset, size; /* the size is 0 if perf was killed */
};

void perf_header_init(struct perf_header *header);
void perf_header_deinit(struct perf_header *header);

/* Reads the header and the feature sections of a whole file. */
struct error *perf_header_read(struct perf_header *header, struct cursor file,
			       struct perf_data_section *data);
/* Takes in one of perf's own records, if it is one that describes the recording. */
struct error *perf_header_apply(struct perf_header *header, const struct perf_record *record);
/* Gives the profile the host and the wall clock, unless an earlier input has had its say. */
void perf_header_describe(const struct perf_header *header, struct builder *builder);
/* Raw bytes; empty if the file gives none for this path. */
struct str perf_header_build_id(const struct perf_header *header, struct str path);
