#include "formats/perf_data/tracing_data.h"

#include <endian.h>

/* The layout is trace-cmd's, of trace.dat version 6. */
#define TRACING_MAGIC STR("\027\010\104tracing")

static void skip_string(struct cursor *data)
{
	while (cursor_u8(data))
		continue;
}

/* The number on the line "ID: 123", without the cost of parsing a format that no event needs. */
static uint64_t id_of(struct str format)
{
	const char *line = str_find(format, STR("\nID: "));
	struct str rest = line ? str_skip(str_between(line, str_end(format)), 5) : STR("");
	uint64_t id;
	return str_to_u64(str_next_word(&rest), &id) ? id : UINT64_MAX;
}

static void read_formats(struct perf_events *events, struct cursor *data)
{
	for (uint32_t count = cursor_u32(data); count && !data->failed; count--) {
		struct str format = cursor_bytes(data, cursor_u64(data));
		uint64_t id = id_of(format);
		vec_foreach (event, &events->list)
			if (event->attr.type == PERF_TYPE_TRACEPOINT && event->attr.config == id &&
			    !event->fields)
				error_destroy(tracepoint_fields_create(format, data->swap, &event->fields));
	}
}

void perf_read_tracing_data(struct perf_events *events, struct cursor data)
{
	if (!str_equal(cursor_bytes(&data, TRACING_MAGIC.len), TRACING_MAGIC))
		return;
	skip_string(&data); /* the version */
	data.swap = cursor_u8(&data) != (BYTE_ORDER == BIG_ENDIAN);
	cursor_skip(&data, 1 + sizeof(uint32_t)); /* the sizes of a long and of a page */
	for (size_t i = 0; i < 2; i++) {	  /* header_page and header_event */
		skip_string(&data);
		cursor_skip(&data, cursor_u64(&data));
	}
	read_formats(events, &data); /* ftrace's own */
	for (uint32_t systems = cursor_u32(&data); systems && !data.failed; systems--) {
		skip_string(&data);
		read_formats(events, &data);
	}
}
