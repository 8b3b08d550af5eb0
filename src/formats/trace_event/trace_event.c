#include "formats/trace_event/trace_event.h"

#include "base/json_reader.h"

static enum fit sniff(struct str head)
{
	if (json_sniff_key(head, "traceEvents") == JSON_ARRAY ||
	    json_sniff_element_key(head, "ph") == JSON_STRING)
		return FIT_CERTAIN;
	if (json_sniff_key(head, "stackFrames") == JSON_OBJECT ||
	    json_sniff_element_key(head, "args") == JSON_OBJECT)
		return FIT_LIKELY;
	/* What precedes the events can be longer than the head. */
	bool has_preface = json_sniff_key(head, "metadata") == JSON_OBJECT ||
			   json_sniff_key(head, "otherData") == JSON_OBJECT ||
			   json_sniff_key(head, "displayTimeUnit") == JSON_STRING ||
			   json_sniff_key(head, "samples") == JSON_ARRAY;
	return has_preface ? FIT_POSSIBLE : FIT_NONE;
}

const struct format trace_event_format = {
	.name = "trace-event",
	.description =
		"Chrome's trace-event JSON, as from uftrace, clang -ftime-trace and browsers; for Perfetto",
	.sniff = sniff,
	.read = trace_event_read,
	.write = trace_event_write,
};
