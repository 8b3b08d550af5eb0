/* The formats that Cairn reads and writes. Each is one `struct format`, and one row in format.c. */
#pragma once

#include <stdio.h>

#include "analysis/view/view.h"
#include "base/input.h"
#include "binary/locate/search_paths.h"
#include "formats/depth_limit.h"
#include "profile/building/builder.h"

/* The events and fields of a CTF tracer that Cairn does not know. */
struct trace_fields {
	const char *entry_event, *exit_event;
	const char *name, *thread, *process;
};

/* All borrowed, and any may be empty. */
struct read_options {
	struct search_paths paths;
	struct trace_fields trace;
	name_vec symbol_files;	 /* binaries or nm listings, for a trace's addresses */
	name_vec event_names;	 /* for the events that a pmclog leaves unnamed */
	bool addresses;		 /* keep unnamed frames apart by address */
	bool omits_heap_history; /* keep only the peak and the live bytes, whose size does not follow the
				    run's length */
	const char *time;	 /* the text of --time, which spares reading the rest of a folder */
	struct progress progress;
};

struct source {
	const char *path;
	struct input *input; /* NULL for a folder; past the byte-order mark, if there is one */
	const struct read_options *options;
	bool may_be_unfinished; /* a recorder may still be writing it */
};

struct write_options {
	bool mark_kernel, mark_jit, mark_inlined; /* the _[k], _[j] and _[i] of folded stacks */
	bool per_process;			  /* name-pid as the root of folded stacks */
};

#define SNIFF_BYTES (64 << 10)

/* How well the start of an input fits a format. The best fit wins, and among equals the first row. */
enum fit { FIT_NONE, FIT_POSSIBLE, FIT_LIKELY, FIT_CERTAIN };

/* A stray NUL further on does not make text binary. */
static inline bool sniff_is_binary(struct str head)
{
	return str_find_char(str_head(head, 32), '\0');
}

struct format {
	const char *name;
	const char *description;
	bool is_binary; /* never written to a terminal */

	/* `head` is the first SNIFF_BYTES of the input, or all of it. */
	enum fit (*sniff)(struct str head);
	enum fit (*sniff_folder)(const char *path); /* NULL unless it reads folders */
	enum depth_limit depth_limit;
	/* Adds to the builder, which may hold other inputs already. An input that ends early is a warning,
	 * and the loader adds it if the stream itself failed. */
	struct error *(*read)(const struct source *source, struct builder *builder);

	bool writes_all_metrics; /* the sampled ones, unless the options choose */
	/* Errors of `out` are the caller's to check. */
	struct error *(*write)(const struct view *view, const struct write_options *options, FILE *out);
};

/* Ends with NULL. */
extern const struct format *const formats[];

/* The format that can be written under this name. */
struct error *format_for_writing(const char *name, const struct format **result);
