/*
 * An event source gives timed records, and later turns each into samples or calls of the profile. The
 * recorder merges the records of all sources in order of time, so each meets the mappings of its moment.
 *
 * To add one, define a `struct event_source` and list it in capture/sources.c. Only `open` and `close` are
 * required. `read` runs on the drain thread; all the rest runs on the recorder's.
 */
#pragma once

#include "capture/stream/recording.h"

typedef VEC(int) fd_vec;

struct event_source {
	/* Leaves `*state` NULL if the options do not ask for this source, which is then not called again. It
	 * starts paused. If it fails with `*state` set, `close` is still called. */
	struct error *(*open)(struct recording *recording, void **state);
	void (*close)(void *state);
	/* All sources are open and being read, and a command has not begun to run. */
	void (*start)(void *state);

	/* Descriptors that become readable when `read` is urgent. It is called every 20 ms in any case. */
	void (*list_fds)(void *state, fd_vec *fds);
	/* Adds all records written so far, with times of CLOCK_MONOTONIC as the kernel stamps them. A source
	 * whose BPF program writes to the engine's rings needs none. */
	void (*read)(void *state, struct record_batch *batch);
	/* Makes room in small rings while `read` is held up. Any thread calls it at any time, so it takes no
	 * lock. */
	void (*rescue)(void *state);

	/* One of its own records, in order of time. To keep it, TAKE(*record) and free() it later. */
	void (*handle)(void *state, struct record **record);
	/* A record of another source, such as a mapping, a fork or a context switch, before that source
	 * handles it. It may be of a process for which recording_wants() is false. */
	void (*observe)(void *state, const struct record *record);

	/* At least ten times a second, whether there are records or not. All before `reached` have been
	 * handled. */
	void (*tick)(void *state, int64_t reached);
	void (*set_enabled)(void *state, bool enabled);
	/* Follows set_enabled(), once all records from before `now` have been handled. */
	void (*settle)(void *state, bool enabled, int64_t now);
	/* The profile is about to be written, and all records from before `reached` have been handled. */
	void (*flush)(void *state, int64_t reached);
	/* With --rotate, the profile ends at `now`: the source adds what it owes until then. A flush follows.
	 */
	void (*cut)(void *state, int64_t now);
	/* Then the recording goes on into a new profile. The ids that `open` got from the builder hold there
	 * too, and counters go on from their totals. Of its stack handles, those that the source lists are
	 * carried over. Any other id it must forget, or copy from `old` (profile/building/renew.h). */
	void (*list_stacks)(void *state, stack_handle_list *stacks);
	void (*renew)(void *state, const struct profile *old);
	/* The recording has ended, and all records have been handled. A last flush follows. */
	void (*finish)(void *state);
	/* How many samples it has taken so far that it could not deliver, for want of room in its rings. */
	uint64_t (*lost)(void *state);
};

struct open_source {
	const struct event_source *source;
	void *state;
};

typedef VEC(struct open_source) source_vec;
