/* Chrome's trace-event JSON: an array of events, bare or under "traceEvents". Times are microseconds. */
#pragma once

#include "formats/format.h"

#define MICROSECOND_DECIMALS 3

struct error *trace_event_read(const struct source *source, struct builder *builder);
struct error *trace_event_write(const struct view *view, const struct write_options *options, FILE *out);
