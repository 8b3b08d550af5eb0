/* A function's source lines or instructions, or a whole source file, each line with its cost. Inlined copies
 * count with the original. */
#pragma once

#include "analysis/annotate/source_file.h"
#include "analysis/tables/cost_table.h"
#include "base/map.h"
#include "binary/locate/search_paths.h"

enum entry_kind { ENTRY_HEADING, ENTRY_GAP, ENTRY_SOURCE, ENTRY_INSTRUCTION };

/* Self is what was spent in the function's own code there; total adds what it calls there, inlined or not. */
struct annotation_entry {
	cost_t self, total;
	struct str text; /* printable, without tabs; empty for a line that cannot be read */
	uint64_t address;
	uint32_t file, line;
	uint32_t thread; /* NO_ID when they are merged */
	enum entry_kind kind;
};

#define DEFAULT_CONTEXT_LINES 5

struct annotation_options {
	uint32_t symbol;
	uint32_t file;	  /* a string; if not 0, this is shown in place of the symbol */
	uint64_t context; /* the lines shown around each that has a cost */
	struct source_paths sources;
	const struct search_paths *binaries;
};

struct annotation {
	const struct view *view;
	struct annotation_options options;
	VEC(struct annotation_entry) entries;
	struct strset notes; /* for the user: missing and changed files */

	struct arena texts;
	struct map source_numbers; /* by file */
	VEC(struct source_file) sources;
};

/* Starts empty. Borrows the view and the paths. */
void annotation_init(struct annotation *annotation, const struct view *view,
		     const struct annotation_options *options);
void annotation_deinit(struct annotation *annotation);

void annotation_add_source(struct annotation *annotation);
/* The instructions in address order, each run of them below its source line. */
struct error *annotation_add_assembly(struct annotation *annotation);

/* For those two. */

/* The function's or the file's rows, by thread and then by place. */
void annotation_costs(const struct annotation *annotation, enum grouping grouping, struct cost_table *table);
/* Takes any bytes. */
struct str annotation_keep_text(struct annotation *annotation, struct str text);
void annotation_add_heading(struct annotation *annotation, uint32_t thread, const char *text);
/* Appends a line without cost, and gives it. */
struct annotation_entry *annotation_add_line(struct annotation *annotation, uint32_t thread, uint32_t file,
					     uint32_t line);
