/* A growable run of bytes. Zero-initialized is empty; set `len` to shorten it. */
#pragma once

#include <stdarg.h>

#include "base/str.h"
#include "base/vec.h"

struct strbuf {
	char *data;
	size_t len, cap;
};

static inline void strbuf_deinit(struct strbuf *buf)
{
	vec_deinit(buf);
}

static inline void strbuf_add(struct strbuf *buf, struct str s)
{
	vec_append(buf, s.ptr, s.len);
}

static inline void strbuf_add_char(struct strbuf *buf, char c)
{
	vec_push(buf, c);
}

static inline struct str strbuf_str(const struct strbuf *buf)
{
	return (struct str){buf->data ? buf->data : "", buf->len};
}

PRINTF_LIKE(2) void strbuf_printf(struct strbuf *buf, const char *format, ...);
__attribute__((format(printf, 2, 0))) void strbuf_vprintf(struct strbuf *buf, const char *format,
							  va_list args);
/* One more item of a list: `separator` comes first, unless the buffer is empty. */
PRINTF_LIKE(3) void strbuf_join(struct strbuf *buf, const char *separator, const char *format, ...);
void strbuf_add_u64(struct strbuf *buf, uint64_t value);
/* value / 10^decimals with all its decimals, of which there may be 20. Several times faster than printf(). */
void strbuf_add_fixed(struct strbuf *buf, uint64_t value, unsigned decimals);
/* Two lower-case digits for each byte, as build ids are written. */
void strbuf_add_hex(struct strbuf *buf, struct str bytes);
/* The reverse. Appends nothing unless all of `hex` is such pairs. */
void strbuf_add_from_hex(struct strbuf *buf, struct str hex);
void strbuf_add_uleb(struct strbuf *buf, uint64_t value);

/* The text with a terminator, valid until the buffer next changes. */
NEVER_NULL const char *strbuf_cstr(struct strbuf *buf);
/* The same, handed over: the caller frees it and the buffer is left empty. */
NEVER_NULL char *strbuf_take(struct strbuf *buf);
