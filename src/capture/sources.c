#include "capture/sources.h"

#include "capture/bpf/python_source.h"
#include "capture/bpf/rings_source.h"
#include "capture/perf/perf_source.h"

const struct event_source *const event_sources[] = {
	&perf_source, /* first, as it chooses the engine */
	&bpf_rings_source,
	&python_source,
	NULL,
};
