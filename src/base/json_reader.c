#include "base/json_reader.h"

#include <inttypes.h>
#include <sys/param.h>
#include <yajl/yajl_parse.h>

#include "base/bounds.h"

enum { CHUNK_BYTES = 16 << 10, LARGEST_CHUNK_BYTES = 16 << 20 };

static const char *const type_names[] = {
	[JSON_NONE] = "nothing",     [JSON_NULL] = "null",	 [JSON_BOOL] = "true or false",
	[JSON_NUMBER] = "a number",  [JSON_STRING] = "a string", [JSON_ARRAY] = "an array",
	[JSON_OBJECT] = "an object",
};

static int queue(struct json_reader *json, enum json_type type, struct str text)
{
	vec_push(&json->tokens, (struct json_token){.text = (uint32_t)json->texts.len,
						    .len = (uint32_t)text.len,
						    .end = (uint32_t)yajl_get_bytes_consumed(json->parser),
						    .type = (uint8_t)type});
	strbuf_add(&json->texts, text);
	return 1;
}

static int on_null(void *json)
{
	return queue(json, JSON_NULL, STR(""));
}

static int on_bool(void *json, int value)
{
	return queue(json, JSON_BOOL, value ? STR("1") : STR(""));
}

static int on_number(void *json, const char *text, size_t len)
{
	return queue(json, JSON_NUMBER, (struct str){text, len});
}

static int on_string(void *json, const unsigned char *text, size_t len)
{
	return queue(json, JSON_STRING, (struct str){(const char *)text, len});
}

static int on_object(void *json)
{
	return queue(json, JSON_OBJECT, STR(""));
}

static int on_array(void *json)
{
	return queue(json, JSON_ARRAY, STR(""));
}

static int on_close(void *json)
{
	return queue(json, JSON_NONE, STR(""));
}

static const yajl_callbacks callbacks = {
	.yajl_null = on_null,
	.yajl_boolean = on_bool,
	.yajl_number = on_number,
	.yajl_string = on_string,
	.yajl_map_key = on_string,
	.yajl_start_map = on_object,
	.yajl_end_map = on_close,
	.yajl_start_array = on_array,
	.yajl_end_array = on_close,
};

void json_reader_init(struct json_reader *json, struct input *input)
{
	*json = (struct json_reader){.input = input, .parser = yajl_alloc(&callbacks, NULL, json)};
	if (!json->parser)
		alloc_failed();
	yajl_config(json->parser, yajl_dont_validate_strings, 1);
}

void json_reader_deinit(struct json_reader *json)
{
	if (json->parser)
		yajl_free(json->parser);
	vec_deinit(&json->tokens);
	strbuf_deinit(&json->texts);
	error_destroy(json->error);
	error_destroy(json->error_ahead);
}

static struct error *error_at(const struct json_reader *json, uint64_t within_chunk, struct str message)
{
	return error_new("%s: byte %" PRIu64 ": %.*s", input_name(json->input),
			 json->chunk_offset + within_chunk, STR_ARG(message));
}

void json_fail(struct json_reader *json, const char *format, ...)
{
	if (!json_ok(json))
		return;
	SCOPED(strbuf_deinit) struct strbuf message = {0};
	va_list args;
	va_start(args, format);
	strbuf_vprintf(&message, format, args);
	va_end(args);
	json->error =
		error_at(json, json->next ? json->tokens.data[json->next - 1].end : 0, strbuf_str(&message));
	json->tokens.len = json->next = 0;
}

/* False at the end of the input. */
static bool parse_chunk(struct json_reader *json, size_t size)
{
	struct str chunk = str_head(input_peek(json->input, size), size);
	json->chunk_offset = input_offset(json->input);
	if (chunk.len && yajl_parse(json->parser, (const unsigned char *)chunk.ptr, chunk.len)) {
		unsigned char *reason = yajl_get_error(json->parser, 0, NULL, 0);
		struct str message = str_trim(str_from((const char *)reason));
		str_strip_suffix(&message, STR("."));
		json->error_ahead = error_at(json, yajl_get_bytes_consumed(json->parser), message);
		yajl_free_error(json->parser, reason);
	}
	input_skip(json->input, chunk.len);
	return chunk.len;
}

/* yajl scans an unfinished token anew with each chunk, so the chunks grow while one lasts. */
static bool refill(struct json_reader *json)
{
	json->tokens.len = json->texts.len = json->next = 0;
	for (size_t barren = 0; !json->tokens.len && json_ok(json);) {
		size_t size = MIN(MAX(barren, CHUNK_BYTES), LARGEST_CHUNK_BYTES);
		if (json->error_ahead) {
			json->error = TAKE(json->error_ahead);
		} else if (barren > MAX_LINE_BYTES) {
			json_fail(json, "a value is longer than the limit of %" PRIu64 " MiB",
				  MAX_LINE_BYTES >> 20);
		} else if (!parse_chunk(json, size)) {
			json->cut_short = json->depth || !json->taken;
			break;
		}
		barren += size;
	}
	return json->tokens.len;
}

enum json_type json_peek(struct json_reader *json)
{
	return json->next < json->tokens.len || refill(json) ? json->tokens.data[json->next].type : JSON_NONE;
}

/* Consumes one token, and gives its text. */
static inline struct str take(struct json_reader *json)
{
	if (json->next == json->tokens.len && !refill(json))
		return STR("");
	struct json_token token = json->tokens.data[json->next++];
	json->taken++;
	if (token.type == JSON_NONE)
		json->depth--;
	else if (token.type >= JSON_ARRAY && ++json->depth > MAX_NESTING)
		json_fail(json, "nested more than %d deep, which is the limit", MAX_NESTING);
	return (struct str){json->texts.data + token.text, token.len};
}

static void return_to_depth(struct json_reader *json, uint32_t depth)
{
	while (json->depth > depth && json_ok(json))
		take(json);
}

void json_skip(struct json_reader *json)
{
	uint32_t depth = json->depth;
	if (json_peek(json) != JSON_NONE)
		take(json);
	return_to_depth(json, depth);
}

struct error *json_reader_finish(struct json_reader *json)
{
	return_to_depth(json, 0);
	json_skip(json);
	return TAKE(json->error);
}

/* Consumes a token that must be null or of one of two types. */
static struct str take_as(struct json_reader *json, enum json_type wanted, enum json_type tolerated)
{
	enum json_type found = json_peek(json);
	struct str text = take(json);
	if (found == wanted || found == tolerated || found == JSON_NULL)
		return text;
	json_fail(json, "expected %s, but found %s", type_names[wanted], type_names[found]);
	return STR("");
}

struct str json_read_str(struct json_reader *json)
{
	return take_as(json, JSON_STRING, JSON_NUMBER);
}

bool json_read_bool(struct json_reader *json)
{
	return take_as(json, JSON_BOOL, JSON_BOOL).len;
}

int64_t json_read_fixed(struct json_reader *json, unsigned decimals)
{
	struct str text = take_as(json, JSON_NUMBER, JSON_STRING);
	int64_t value = 0;
	if (!text.len || str_to_fixed(text, decimals, &value))
		return value;
	json_fail(json, "'%.*s' is not a number that fits in 64 bits", STR_ARG(str_head(text, 40)));
	return 0;
}

int64_t json_read_int(struct json_reader *json)
{
	return json_read_fixed(json, 0);
}

struct json_scope json_enter(struct json_reader *json, enum json_type type)
{
	bool found = json_peek(json) == type;
	take_as(json, type, type);
	return (struct json_scope){.depth = found ? json->depth : 0, .is_object = type == JSON_OBJECT};
}

bool json_advance(struct json_reader *json, struct json_scope *scope)
{
	if (!scope->depth)
		return false;
	if (scope->value_at == json->taken)
		json_skip(json);
	return_to_depth(json, scope->depth);
	bool more = json_peek(json) != JSON_NONE;
	if (!more || scope->is_object)
		scope->key = take(json);
	scope->value_at = json->taken;
	return more;
}

static enum json_type sniff(struct str head, bool in_array, const char *key)
{
	if (!str_starts_with(str_trim(head), in_array ? STR("[") : STR("{")))
		return JSON_NONE;
	AUTO(input_destroy) struct input *input = input_from_memory("", head);
	SCOPED(json_reader_deinit) struct json_reader json;
	json_reader_init(&json, input);
	if (in_array)
		take(&json);
	json_foreach_member (&json, member) {
		if (str_equal(member.key, str_from(key)))
			return json_peek(&json);
	}
	return JSON_NONE;
}

enum json_type json_sniff_key(struct str head, const char *key)
{
	return sniff(head, false, key);
}

enum json_type json_sniff_element_key(struct str head, const char *key)
{
	return sniff(head, true, key);
}
