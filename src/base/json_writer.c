#include "base/json_writer.h"

#include <math.h>
#include <yajl/yajl_gen.h>

#include "base/cost.h"

enum { FLUSH_BYTES = 64 << 10 };

static void flush_pending(struct json_writer *json)
{
	for (struct str rest = strbuf_str(&json->pending); rest.len;) {
		size_t before = rest.len;
		struct str piece = str_split(&rest, '<');
		fwrite(piece.ptr, 1, piece.len, json->file);
		if (piece.len < before)
			fputs("\\u003c", json->file);
	}
	json->pending.len = 0;
}

static void collect(void *context, const char *text, size_t len)
{
	struct json_writer *json = context;
	strbuf_add(&json->pending, (struct str){text, len});
	if (json->pending.len >= FLUSH_BYTES)
		flush_pending(json);
}

void json_writer_init(struct json_writer *json, FILE *file, bool indented)
{
	*json = (struct json_writer){.generator = yajl_gen_alloc(NULL), .file = file};
	if (!json->generator)
		alloc_failed();
	yajl_gen_config(json->generator, yajl_gen_print_callback, collect, json);
	yajl_gen_config(json->generator, yajl_gen_beautify, (int)indented);
	yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
}

void json_writer_deinit(struct json_writer *json)
{
	flush_pending(json);
	strbuf_deinit(&json->pending);
	if (json->generator)
		yajl_gen_free(TAKE(json->generator));
}

static yajl_gen after_key(struct json_writer *json, const char *key)
{
	if (key)
		yajl_gen_string(json->generator, (const unsigned char *)key, strlen(key));
	return json->generator;
}

void json_begin_object(struct json_writer *json, const char *key)
{
	yajl_gen_map_open(after_key(json, key));
}

void json_end_object(struct json_writer *json)
{
	yajl_gen_map_close(json->generator);
}

void json_begin_array(struct json_writer *json, const char *key)
{
	yajl_gen_array_open(after_key(json, key));
}

void json_end_array(struct json_writer *json)
{
	yajl_gen_array_close(json->generator);
}

void json_str(struct json_writer *json, const char *key, struct str value)
{
	yajl_gen_string(after_key(json, key), (const unsigned char *)(value.len ? value.ptr : ""), value.len);
}

void json_string(struct json_writer *json, const char *key, const char *value)
{
	json_str(json, key, str_from(value));
}

void json_number(struct json_writer *json, const char *key, const char *digits)
{
	yajl_gen_number(after_key(json, key), digits, strlen(digits));
}

void json_int(struct json_writer *json, const char *key, int64_t value)
{
	json_number(json, key, cost_text(value, 0).digits);
}

void json_uint(struct json_writer *json, const char *key, uint64_t value)
{
	json_number(json, key, cost_text(value, 0).digits);
}

void json_double(struct json_writer *json, const char *key, double value)
{
	char digits[32] = "null";
	if (isfinite(value))
		snprintf(digits, sizeof digits, "%.15g", value);
	json_number(json, key, digits);
}

void json_bool(struct json_writer *json, const char *key, bool value)
{
	yajl_gen_bool(after_key(json, key), value);
}

void json_null(struct json_writer *json, const char *key)
{
	yajl_gen_null(after_key(json, key));
}
