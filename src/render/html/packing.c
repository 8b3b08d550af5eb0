#include "render/html/packing.h"

#include <sys/param.h>
#include <zlib.h>

#include "base/parallel.h"

/* Higher levels take several times as long to save a few percent. */
#define DEFLATE_LEVEL 2
#define BLOCK_BYTES (512 << 10)

static void add_base64(struct strbuf *out, const uint8_t *bytes, size_t len)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	vec_reserve(out, (len + 2) / 3 * 4);
	for (size_t at = 0; at < len; at += 3) {
		size_t left = len - at;
		uint32_t group = 0;
		for (size_t i = 0; i < 3; i++)
			group = group << 8 | (i < left ? bytes[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			out->data[out->len++] = (char)(i <= left ? digits[group >> (18 - 6 * i) & 63] : '=');
	}
}

struct block {
	struct str numbers;
	struct strbuf text;
};

static void encode_block(void *blocks, size_t index)
{
	struct block *block = (struct block *)blocks + index;
	uLongf len = compressBound(block->numbers.len);
	AUTO(free) uint8_t *deflated = xmalloc(len);
	/* With that much room, only a lack of memory can fail. */
	if (compress2(deflated, &len, (const Bytef *)block->numbers.ptr, block->numbers.len, DEFLATE_LEVEL) !=
	    Z_OK)
		alloc_failed();
	add_base64(&block->text, deflated, len);
}

void packed_write(struct str numbers, FILE *file)
{
	AUTO_VEC VEC(struct block) blocks = {0};
	for (; numbers.len; numbers = str_skip(numbers, MIN(numbers.len, BLOCK_BYTES)))
		vec_push(&blocks, (struct block){.numbers = str_head(numbers, BLOCK_BYTES)});
	parallel_for(blocks.len, encode_block, blocks.data);
	vec_foreach (block, &blocks) {
		fprintf(file, "%s\n", strbuf_cstr(&block->text));
		strbuf_deinit(&block->text);
	}
}
