/* In a decoding process: from libbabeltrace2's events to the records of wire.h. */
#pragma once

#include "base/map.h"
#include "formats/ctf/decode/babeltrace.h"
#include "formats/ctf/decode/wire.h"

/* Zero-initialized is ready. It lasts as long as its process. */
struct encoder {
	struct strbuf out;
	struct map kind_numbers; /* by the address of the event's class */
	VEC(struct encoded_kind) kinds;
};

/* Appends a record. The header's size is filled in. */
void encode_record(struct encoder *encoder, struct wire_header header, struct str body);
/* Appends the event, after its kind if that is new. False, with nothing of it added, if it is too large. */
bool encode_event(struct encoder *encoder, const bt_event *event, uint32_t stream, int64_t time);
