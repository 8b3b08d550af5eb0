#include "capture/bpf/rings_source.h"

#include "capture/bpf/engine.h"

static struct error *borrow_engine(struct recording *recording, void **state)
{
	*state = recording->bpf;
	return NULL;
}

static void leave_engine(void *engine)
{
	(void)engine;
}

static void list_fds(void *engine, fd_vec *fds)
{
	bpf_engine_list_fds(engine, fds);
}

static void read_rings(void *engine, struct record_batch *batch)
{
	bpf_engine_read(engine, batch);
}

static void set_enabled(void *engine, bool enabled)
{
	bpf_engine_set_paused(engine, !enabled);
}

static uint64_t count_lost(void *engine)
{
	return bpf_engine_lost(engine);
}

const struct event_source bpf_rings_source = {.open = borrow_engine,
					      .close = leave_engine,
					      .list_fds = list_fds,
					      .read = read_rings,
					      .set_enabled = set_enabled,
					      .lost = count_lost};
