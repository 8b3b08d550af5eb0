#include "capture/sources.h"

#include "capture/bpf/python/python_source.h"
#include "capture/bpf/rings_source.h"
#include "capture/calls/calls_source.h"
#include "capture/heap/heap_source.h"
#include "capture/perf/perf_source.h"
#include "capture/processes/cpu_time.h"
#include "capture/processes/left_out.h"
#include "capture/processes/process_table.h"
#include "capture/wakeups/wakeups_source.h"

const struct event_source *const event_sources[] = {
	&perf_source, /* first, as it chooses the engine */
	&bpf_rings_source, &python_source,   &heap_source, &process_table_source,
	&cpu_time_source,  &left_out_source, /* after the CPU time, which it compares with */
	&wakeups_source,   &calls_source,    NULL,
};
