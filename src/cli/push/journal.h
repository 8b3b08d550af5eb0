/*
 * What one server has had of a folder's files. It is a hidden file in that folder, with a line for each step:
 * "done NAME", "ROWS NAME" for a file that was sent in part, and "dropped COUNT".
 */
#pragma once

#include "base/error.h"
#include "base/strset.h"
#include "formats/cairn/folder.h"

#define ALL_ROWS UINT64_MAX

struct journal {
	char *path;
	int lock;
	struct strset names;
	u64_vec rows_sent; /* by name */
	uint64_t dropped;  /* files that were removed before they were delivered */
	size_t lines;
	bool has_warned;
};

/* `server` tells it from the folder's other journals. It waits while another process has this one open. If it
 * cannot be written, the user is warned, and it lasts only as long as this process. */
void journal_init(struct journal *journal, const char *folder, const char *server);
void journal_deinit(struct journal *journal);

uint64_t journal_rows_sent(const struct journal *journal, const char *name);
void journal_note_sent(struct journal *journal, const char *name, uint64_t rows);
void journal_note_dropped(struct journal *journal);
/* Now and then, forgets the files that are long gone. */
void journal_trim(struct journal *journal, const struct folder *folder);
