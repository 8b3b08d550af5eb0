/* Stands in for the engine in a build without BPF. As none can be created, the rest is never called. */
#include "capture/bpf/engine.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct error *bpf_engine_create(const struct bpf_engine_options *options, struct bpf_engine **result)
{
	return error_new("this build lacks it (configure with -DCAIRN_BPF=ON)");
}

void bpf_engine_destroy(struct bpf_engine *engine)
{
}

struct error *bpf_engine_load(struct bpf_engine *engine, struct bpf_object_skeleton *skeleton,
			      const struct event_source *source)
{
	return NULL;
}

int bpf_engine_map(const struct bpf_engine *engine, const char *name)
{
	return -1;
}

int bpf_engine_program(const struct bpf_engine *engine, enum sampler_program which)
{
	return -1;
}

void bpf_engine_set_paused(struct bpf_engine *engine, bool paused)
{
}

void bpf_engine_add_member(struct bpf_engine *engine, int32_t pid)
{
}

void bpf_engine_reach_beyond(struct bpf_engine *engine, uint64_t reach)
{
}

uint64_t bpf_engine_lost(const struct bpf_engine *engine)
{
	return 0;
}

uint64_t bpf_engine_ended_ns(const struct bpf_engine *engine)
{
	return 0;
}

uint64_t bpf_engine_skipped_ticks(const struct bpf_engine *engine)
{
	return 0;
}

uint64_t bpf_engine_skipped_hits(const struct bpf_engine *engine)
{
	return 0;
}

void bpf_engine_list_fds(const struct bpf_engine *engine, fd_vec *fds)
{
}

void bpf_engine_read(struct bpf_engine *engine, struct record_batch *batch)
{
}
