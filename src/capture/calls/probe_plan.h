/* Which functions of a binary match --calls, and where their probes go. */
#pragma once

#include "base/pattern.h"
#include "binary/binary.h"
#include "profile/near_names.h"
#include "unwind/cpu.h"

#define MAX_PROBED_FUNCTIONS 1000

/* The search through all the binaries of a recording. */
struct probe_search {
	const struct cpu *cpu;
	VEC(struct wanted_functions {
		struct str text;
		struct pattern *pattern; /* NULL if the text is only a name */
		struct near_names near;	 /* its `wanted` is the text */
		size_t probed;
	}) wanted;
	struct strset names; /* for `near` */
	size_t functions;
	/* Matching functions whose calls are not recorded: all of them, or for the first some. */
	struct strset inlined, undecodable, choosers;
	struct strset looping; /* those that jump back to their first instruction */
	struct strset unread;  /* binaries with too much debug information to search it for inlined copies */
	struct strset undescribed; /* those with probed functions and no debug information */
};

struct error *probe_search_init(struct probe_search *search, const struct cpu *cpu,
				const name_vec *expressions);
void probe_search_deinit(struct probe_search *search);

/* Fills `probes` with the roles (enum probe_role) at each of the binary's addresses. A library of the system
 * gets none unless it has a matching function; other binaries may see their exceptions probed. Fails past
 * MAX_PROBED_FUNCTIONS. */
struct error *probe_search_binary(struct probe_search *search, struct binary *binary, bool is_installed,
				  struct map *probes);
/* Fails if an expression has led to no probe. */
struct error *probe_search_check(const struct probe_search *search);
/* Appends a sentence on what matched but is not recorded; nothing if there is no such thing. */
void probe_search_add_gaps(const struct probe_search *search, struct strbuf *out);
