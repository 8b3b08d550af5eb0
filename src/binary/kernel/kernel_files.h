/*
 * Lines and inlined frames for the kernel and its modules, from vmlinux and .ko files that have DWARF. The
 * kernel places itself and each section of a module as it likes, so an address is found in the file by its
 * symbol.
 */
#pragma once

#include "base/strset.h"
#include "binary/locate/search_paths.h"
#include "binary/names/symbol.h"

/* Zero-initialized, but for the first two, is empty. */
struct kernel_files {
	const struct search_paths *paths;
	bool live;
	struct strset modules; /* by name */
	VEC(struct kernel_file *) files;
	struct arena answers;
};

struct kernel_place {
	/* "[ext4]" or the module's path; empty for the kernel itself. A running module's build id is not
	 * needed. */
	struct str module, build_id;
	struct str symbol; /* empty for a module's .text */
	uint64_t offset;   /* from that */
};

void kernel_files_deinit(struct kernel_files *files);
/* Gives the query the frames at that place, if a file has them, and else leaves it. They last until `answers`
 * is emptied. */
void kernel_files_lookup(struct kernel_files *files, const struct kernel_place *place,
			 struct symbol_query *query);
