/*
 * A folder of .cairn files, read as one profile. Those that `record --rotate` wrote are its "parts". Each is
 * named after its start, as 2026-03-01T03-10-00.250Z.cairn, and lasts until the next one's at most.
 */
#pragma once

#include "base/date.h"
#include "formats/format.h"

struct folder_file {
	const char *name;
	int64_t start; /* on the wall clock, to the millisecond; 0 unless it is a part */
};

struct folder {
	const char *path;
	VEC(struct folder_file) files; /* in no order */
	struct arena names;
};

/* Lists the files, without opening any. Borrows the path. */
struct error *folder_init(struct folder *folder, const char *path);
void folder_deinit(struct folder *folder);
/* Oldest first, after those that are no parts. */
void folder_sort(struct folder *folder);
/* The caller frees it. */
NEVER_NULL char *folder_file_path(const struct folder *folder, const struct folder_file *file);

struct date_text part_name(int64_t start);
/* 0 unless the name is that of a part. */
int64_t part_start(struct str name);

enum fit folder_sniff(const char *path);
/* With a range of time in the options, it opens only the parts that reach into it. A file that cannot be read
 * costs a warning, unless none can. */
struct error *folder_read(const char *path, const struct read_options *options, struct builder *builder);
