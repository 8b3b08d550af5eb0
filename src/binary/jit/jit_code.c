#include "binary/jit/jit_code.h"

#include "base/bounds.h"

void jit_codes_deinit(struct jit_codes *codes)
{
	vec_deinit(&codes->list);
	strset_deinit(&codes->texts);
	vec_deinit(&codes->frames);
	arena_deinit(&codes->arena);
}

const char *jit_codes_text(struct jit_codes *codes, struct str text)
{
	uint32_t id = strset_add(&codes->texts, text);
	return codes->texts.items.data[id].ptr;
}

const struct symbol_frame *jit_codes_frame(struct jit_codes *codes, struct str name)
{
	uint32_t id = strset_add(&codes->texts, str_head(name, MAX_NAME_BYTES));
	vec_resize(&codes->frames, codes->texts.items.len, 0);
	if (!codes->frames.data[id]) {
		struct symbol_frame *frame = arena_alloc(&codes->arena, sizeof *frame);
		*frame = (struct symbol_frame){codes->texts.items.data[id].ptr, "", "", .declared_file = ""};
		codes->frames.data[id] = frame;
	}
	return codes->frames.data[id];
}

/* "START SIZE name", the numbers in hexadecimal. Other lines are passed over. */
void perf_map_read(struct jit_codes *codes, struct str *unread)
{
	while (str_find_char(*unread, '\n')) {
		struct str line = str_split(unread, '\n');
		struct jit_code code = {.time = INT64_MIN};
		str_strip_prefix(&line, STR("\xef\xbb\xbf"));
		if (!str_to_hex(str_next_word(&line), &code.start) ||
		    !str_to_hex(str_next_word(&line), &code.size) || !str_trim(line).len)
			continue;
		code.frame = jit_codes_frame(codes, str_trim(line));
		vec_push(&codes->list, code);
	}
}
