/* The "key: value" lines of a callgrind file. A file of several parts repeats them. */
#pragma once

#include "formats/callgrind/graph.h"

enum callgrind_creator { CREATOR_OTHER, CREATOR_VALGRIND, CREATOR_PMCSTAT, CREATOR_CAIRN };

struct callgrind_event {
	uint32_t metric;
	struct graph graph;
	cost_t summary, totals; /* as those lines state */
};

struct callgrind_header {
	struct builder *builder;
	enum callgrind_creator creator;
	bool counts_calls, has_totals;
	size_t positions, line_position; /* how many start a line of costs, and which is the line number */
	VEC(struct callgrind_event) events;
	id_vec event_of_column;
	struct strset described; /* the short names that `event:` lines explain */
	id_vec descriptions;	 /* strings */
};

void callgrind_header_init(struct callgrind_header *header, struct builder *builder);
void callgrind_header_deinit(struct callgrind_header *header);
/* Unknown keys are ignored. */
struct error *callgrind_header_read(struct callgrind_header *header, struct str key, struct str value);

/* Decimal, or hexadecimal after 0x. */
bool callgrind_parse_number(struct str word, cost_t *number);
