#include "base/strbuf.h"

#include <stdio.h>

void strbuf_vprintf(struct strbuf *buf, const char *format, va_list args)
{
	va_list again;
	va_copy(again, args);
	vec_reserve(buf, 64);
	int len = vsnprintf(buf->data + buf->len, buf->cap - buf->len, format, args);
	if (len > 0 && (size_t)len >= buf->cap - buf->len) {
		vec_reserve(buf, (size_t)len + 1);
		vsnprintf(buf->data + buf->len, buf->cap - buf->len, format, again);
	}
	va_end(again);
	if (len > 0)
		buf->len += (size_t)len;
}

void strbuf_printf(struct strbuf *buf, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	strbuf_vprintf(buf, format, args);
	va_end(args);
}

void strbuf_join(struct strbuf *buf, const char *separator, const char *format, ...)
{
	if (buf->len)
		strbuf_add(buf, str_from(separator));
	va_list args;
	va_start(args, format);
	strbuf_vprintf(buf, format, args);
	va_end(args);
}

void strbuf_add_u64(struct strbuf *buf, uint64_t value)
{
	strbuf_add_fixed(buf, value, 0);
}

void strbuf_add_fixed(struct strbuf *buf, uint64_t value, unsigned decimals)
{
	char digits[24], *end = digits + sizeof digits, *at = end;
	for (unsigned place = 0; value || place <= decimals; place++, value /= 10) {
		if (place && place == decimals)
			*--at = '.';
		*--at = (char)('0' + value % 10);
	}
	strbuf_add(buf, str_between(at, end));
}

void strbuf_add_hex(struct strbuf *buf, struct str bytes)
{
	static const char digits[] = "0123456789abcdef";
	for (size_t i = 0; i < bytes.len; i++) {
		strbuf_add_char(buf, digits[(unsigned char)bytes.ptr[i] >> 4]);
		strbuf_add_char(buf, digits[bytes.ptr[i] & 0xf]);
	}
}

void strbuf_add_from_hex(struct strbuf *buf, struct str hex)
{
	size_t start = buf->len;
	uint64_t byte;
	for (; hex.len >= 2 && str_to_hex(str_head(hex, 2), &byte); hex = str_skip(hex, 2))
		strbuf_add_char(buf, (char)byte);
	if (hex.len)
		buf->len = start;
}

void strbuf_add_uleb(struct strbuf *buf, uint64_t value)
{
	vec_reserve(buf, 10);
	for (; value >= 0x80; value >>= 7)
		buf->data[buf->len++] = (char)(value | 0x80);
	buf->data[buf->len++] = (char)value;
}

const char *strbuf_cstr(struct strbuf *buf)
{
	vec_reserve(buf, 1);
	buf->data[buf->len] = '\0';
	return buf->data;
}

char *strbuf_take(struct strbuf *buf)
{
	vec_push(buf, '\0');
	buf->len = buf->cap = 0;
	return TAKE(buf->data);
}
