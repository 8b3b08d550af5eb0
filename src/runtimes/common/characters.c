#include "runtimes/common/characters.h"

#include <iconv.h>

static bool is_surrogate(uint32_t unit, uint32_t first)
{
	return unit - first < 0x400;
}

/* By way of wchar_t, which iconv() knows without the modules that a static program cannot load. */
bool add_characters(struct strbuf *text, struct target_memory *memory, uint64_t address, size_t count,
		    unsigned width)
{
	SCOPED(strbuf_deinit) struct strbuf units = {0};
	if (!memory_read_bytes(memory, address, count * width, &units))
		return false;
	AUTO_VEC id_vec wide = {0};
	for (size_t i = 0; i < count; i++) {
		uint32_t unit = 0;
		memcpy(&unit, units.data + i * width, width);
		if (wide.len && is_surrogate(vec_last(&wide), 0xd800) && is_surrogate(unit, 0xdc00))
			unit = 0x10000 + ((vec_pop(&wide) & 0x3ff) << 10) + (unit & 0x3ff);
		vec_push(&wide, unit);
	}
	size_t left = wide.len * sizeof *wide.data, room = left;
	vec_reserve(text, room);
	char *in = (char *)wide.data, *out = text->data + text->len;
	iconv_t converter = iconv_open("UTF-8", "WCHAR_T");
	iconv(converter, &in, &left, &out, &room);
	iconv_close(converter);
	text->len = (size_t)(out - text->data);
	return true;
}
