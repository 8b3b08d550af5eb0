/*
 * A decoding process. It merges some of the streams by time, and sends their events through a pipe.
 *
 * libbabeltrace2 aborts on some damaged packets, such as one with a negative size. The worker is then run
 * again from the start: it sends only what the pipe has not had, and ends the guilty stream one step short of
 * the damage. So a damaged stream costs only its own later events.
 */
#pragma once

#include "base/strset.h"
#include "formats/ctf/decode/babeltrace.h"

/* These two lie in memory that outlives the worker. */
struct stream_job {
	const bt_port_output *port;
	const char *folder;		/* for messages */
	const struct strset *shortened; /* the names of files that are known to end before their damage */
	uint64_t fatal_batch;		/* the batch, from 1, that killed an earlier run; or 0 */
};

struct worker_job {
	bt_graph *graph;
	struct stream_job *streams;
	size_t stream_count;
	int pipe;
	size_t most_ahead; /* the bytes that it may hold beyond what the pipe takes */
	uint64_t bytes_sent;
	/* While the library decodes: what it is at. */
	struct stream_job *volatile busy_stream;
	volatile uint64_t busy_batch;
};

_Noreturn void worker_run(struct worker_job *job);
/* After a run has died: arranges that the next gets past that point. False if no stream was to blame. */
bool worker_prepare_rerun(struct worker_job *job);
