/* On a terminal, text that proves longer than the screen goes through CAIRN_PAGER, PAGER or else less. */
#pragma once

#include <sys/types.h>

#include "base/output.h"
#include "base/strbuf.h"

struct pager {
	struct output *output; /* NULL if the text is not paged */
	const char *command;
	struct strbuf held; /* until it is clear whether the text fits */
	size_t rows_left;
	pid_t pid;
	int fd; /* where the text goes; -1 while it is held */
};

/* If the output is the terminal, and `is_wanted`, puts a file of its own in it. The pager must not move. */
void pager_init(struct pager *pager, struct output *output, bool is_wanted);
/* Waits until the user has left the pager. */
void pager_deinit(struct pager *pager);

/* The descriptor on which what is written to `file` will be seen. */
int shown_on(FILE *file);
