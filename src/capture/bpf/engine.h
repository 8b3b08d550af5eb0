/* The bpf engine's side in user space: loads the program, attaches it to events, and reads its rings. */
#pragma once

#include "capture/stream/record.h"
#include "capture/stream/source.h"

struct bpf_engine_options {
	const id_vec *cpus;
	const struct event_source *source; /* that handles the samples of perf events */
	bool has_tracepoints, has_probes;  /* also load the programs for those */
	bool copies_arguments;
	bool has_members; /* passes over processes that are not members or their descendants */
};

enum sampler_program { PROGRAM_FOR_SAMPLES, PROGRAM_FOR_TRACEPOINTS, PROGRAM_FOR_PROBES };

struct bpf_engine;
struct bpf_object_skeleton;

/* The error is one line that says why this user or kernel cannot have the engine. Its errnum is EPERM if
 * privileges would help. */
struct error *bpf_engine_create(const struct bpf_engine_options *options, struct bpf_engine **result);
void bpf_engine_destroy(struct bpf_engine *engine);
DEFINE_AUTO(bpf_engine_destroy, struct bpf_engine *)

/* Loads another program that includes programs/sample.bpf.h, opened with its skeleton. It shares the engine's
 * rings, members and other maps, and its records go to `source`. Call it as that source opens. */
struct error *bpf_engine_load(struct bpf_engine *engine, struct bpf_object_skeleton *skeleton,
			      const struct event_source *source);
/* The descriptor of one of the shared maps, or -1. */
int bpf_engine_map(const struct bpf_engine *engine, const char *name);

/* The program to attach to a perf event. */
int bpf_engine_program(const struct bpf_engine *engine, enum sampler_program which);
/* Spares tracepoints the copying while their events are disabled. It starts paused. */
void bpf_engine_set_paused(struct bpf_engine *engine, bool paused);
/* Its children from now on become members by themselves. */
void bpf_engine_add_member(struct bpf_engine *engine, int32_t pid);
/* Copies more from now on of the stacks whose top is unknown, since `reach` bytes were too few. */
void bpf_engine_reach_beyond(struct bpf_engine *engine, uint64_t reach);
/* The samples that found their ring full. */
uint64_t bpf_engine_lost(const struct bpf_engine *engine);
/* The CPU time of the members' threads that have exited. */
uint64_t bpf_engine_ended_ns(const struct bpf_engine *engine);
/* The kernel runs one BPF program at a time on a CPU. These count the ticks of a clock that passed without a
 * sample, and the hits of tracepoints and probes that it dropped for that reason (from Linux 6.7). */
uint64_t bpf_engine_skipped_ticks(const struct bpf_engine *engine);
uint64_t bpf_engine_skipped_hits(const struct bpf_engine *engine);

/* Each becomes readable when its ring is filling up. */
void bpf_engine_list_fds(const struct bpf_engine *engine, fd_vec *fds);
/* Moves the samples that the rings hold to `batch`. For one thread at a time. */
void bpf_engine_read(struct bpf_engine *engine, struct record_batch *batch);
