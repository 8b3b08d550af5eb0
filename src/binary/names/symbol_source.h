/*
 * A symbol source gives the frames at an address. Each is one row of the table in
 * resolve/naming/symbolizer.c.
 *
 * For each module, every source of its kind is opened, and they are asked in the table's order: an address
 * gets the first answer that it is given. One module's sources are used from one thread at a time, and those
 * of different modules side by side. They know nothing of profiles, and may outlive many.
 */
#pragma once

#include "binary/locate/search_paths.h"
#include "binary/names/symbol.h"
#include "profile/profile.h"

enum code_kind {
	CODE_UNKNOWN,
	CODE_KERNEL,	/* all of Linux, with its modules; the addresses are as they ran */
	CODE_FILE,	/* shared by all the processes that map it; the addresses are the file's own */
	CODE_GENERATED, /* all the anonymous code of one process; the addresses are as they ran */
};

/* The module that a source is opened for. The pointers outlive the source. */
struct code_origin {
	enum code_kind kind;
	const struct search_paths *paths;
	bool live;	       /* it runs on this machine now */
	struct binary *binary; /* of a file */
	int32_t pid;	       /* of generated code */
};

/* Borrowed for one call. */
struct code_mapping {
	struct str path, build_id;
	uint64_t start, size, offset; /* size 0 is unknown */
};

struct symbol_source {
	enum code_kind kind;
	/* Gives the state that the other functions take, or NULL if it has nothing to say of this module. */
	void *(*open)(const struct code_origin *origin);
	/* Answers those queries that have no frames yet, as far as it can. An answer lasts until the next
	 * lookup. One for generated code lasts as long as the source, and equal answers are the same pointer.
	 */
	void (*lookup)(void *state, struct symbol_query *queries, size_t count);

	/* The rest may be NULL. */
	void (*close)(void *state);
	/* For generated code: whether mapping this file announces the source, which is then opened only so.
	 */
	bool (*is_announced_by)(struct str path);
	/* Tells of such an announcement, or of a mapping in the kernel. */
	void (*map)(void *state, const struct code_mapping *mapping);
	/* For generated code: catches up with the process, before a series of lookups. */
	void (*refresh)(void *state);
	/* How much it has to offer. Without this, that is judged by whether anything got a name. */
	enum module_state (*module_state)(void *state);
	/* Whole messages for the user, so far. */
	const struct strset *(*warnings)(void *state);
};
