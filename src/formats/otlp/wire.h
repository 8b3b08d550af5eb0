/* What OTLP's reader and writer agree on, and how messages that are already packed are put together. */
#pragma once

#include <otlp.pb-c.h>

#include "base/strbuf.h"

/* From OpenTelemetry's semantic conventions. */
#define KEY_BUILD_ID "process.executable.build_id.gnu"
#define KEY_FRAME_TYPE "profile.frame.type"
#define KEY_HOST "host.name"
#define KEY_PID "process.pid"
#define KEY_PROCESS "process.executable.name"
#define KEY_SERVICE "service.name"
#define KEY_THREAD "thread.name"
#define KEY_TID "thread.id"
/* Cairn's own: the metric's name and traits, where the sample type does not give them. */
#define KEY_METRIC "cairn.metric"
#define KEY_TRAITS "cairn.metric.traits"

static inline ProtobufCBinaryData wire_bytes(struct str text)
{
	return (ProtobufCBinaryData){text.len, (uint8_t *)text.ptr};
}

static inline struct str wire_str(ProtobufCBinaryData bytes)
{
	return bytes.len ? (struct str){(const char *)bytes.data, bytes.len} : STR("");
}

/* Protobuf messages merge when they are concatenated. */
static inline void wire_add_message(struct strbuf *out, const void *message)
{
	vec_reserve(out, protobuf_c_message_get_packed_size(message) + 1);
	out->len += protobuf_c_message_pack(message, (uint8_t *)out->data + out->len);
}

/* A field of text, bytes or a packed message. */
static inline void wire_add_field(struct strbuf *out, unsigned number, struct str contents)
{
	strbuf_add_uleb(out, number << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
	strbuf_add_uleb(out, contents.len);
	strbuf_add(out, contents);
}
