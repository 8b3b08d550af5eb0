#include "render/html/packing.h"

#include <zlib.h>

/* Higher levels take several times as long to save a few percent. */
#define DEFLATE_LEVEL 3

static void write_base64(const uint8_t *bytes, size_t len, FILE *file)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	for (size_t at = 0; at < len; at += 3) {
		size_t left = len - at;
		uint32_t group = 0;
		for (size_t i = 0; i < 3; i++)
			group = group << 8 | (i < left ? bytes[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			putc_unlocked(i <= left ? digits[group >> (18 - 6 * i) & 63] : '=', file);
	}
}

void packed_write(struct str numbers, FILE *file)
{
	uLongf len = compressBound(numbers.len);
	AUTO(free) uint8_t *deflated = xmalloc(len);
	/* With that much room, only a lack of memory can fail. */
	if (compress2(deflated, &len, (const Bytef *)numbers.ptr, numbers.len, DEFLATE_LEVEL) != Z_OK)
		alloc_failed();
	write_base64(deflated, len, file);
}
