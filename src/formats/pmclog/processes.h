/* Tells the resolver what an hwpmc log says of processes and their mappings. */
#pragma once

#include "base/map.h"
#include "formats/pmclog/records.h"
#include "resolve/resolver.h"

struct pmclog_processes {
	const struct pmclog *log;
	const struct search_paths *paths;
	struct resolver *resolver;
	struct map named_pids;
	struct strset programs, linkers;
	id_vec linker_of_program;
};

void pmclog_processes_deinit(struct pmclog_processes *processes);
/* Does nothing for a record of another subject, or for one whose fields run out. */
void pmclog_processes_apply(struct pmclog_processes *processes, struct pmclog_record *record);
