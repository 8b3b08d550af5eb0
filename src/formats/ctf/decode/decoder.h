/*
 * The child processes in which libbabeltrace2 runs. One opens the traces, and forks the workers, which share
 * out the streams. Whatever the library does on damage, Cairn's own process is not touched.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/strset.h"

struct decoded_trace {
	const char *folder;		/* to open */
	const char *name;		/* for messages */
	const struct strset *shortened; /* see `struct stream_job` */
};

struct decoder {
	pid_t pid;
	VEC(int) pipes; /* each gives the records of one worker: see wire.h */
};

/* Returns once the traces are open. Needs babeltrace_load() before, and decoder_deinit() also when it fails.
 */
struct error *decoder_init(struct decoder *decoder, const struct decoded_trace *traces, size_t count);
/* Workers that have more to send end with their pipes. */
void decoder_deinit(struct decoder *decoder);

/* Whether the library accepts the trace in this folder. */
bool decoder_can_open(const char *folder);
