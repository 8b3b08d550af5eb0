#include "base/json_reader.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/bounds.h"

enum { CHUNK_BYTES = 16 << 10, LARGEST_CHUNK_BYTES = 16 << 20 };

static const char *const type_names[] = {
	[JSON_NONE] = "nothing",     [JSON_NULL] = "null",	 [JSON_BOOL] = "true or false",
	[JSON_NUMBER] = "a number",  [JSON_STRING] = "a string", [JSON_ARRAY] = "an array",
	[JSON_OBJECT] = "an object",
};

void json_reader_init(struct json_reader *json, struct input *input)
{
	*json = (struct json_reader){0};
	json_tokenizer_init(&json->tokenizer, input);
}

void json_reader_deinit(struct json_reader *json)
{
	json_tokenizer_deinit(&json->tokenizer);
	error_destroy(json->error);
}

static struct error *error_at(const struct json_reader *json, uint64_t within_chunk, struct str message)
{
	return error_new("%s: byte %" PRIu64 ": %.*s", input_name(json->tokenizer.input),
			 json->tokenizer.chunk.offset + within_chunk, STR_ARG(message));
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
	uint32_t at = json->next ? json->tokenizer.chunk.tokens.data[json->next - 1].end : 0;
	json->error = error_at(json, at, strbuf_str(&message));
	json->end = json->next;
}

/* yajl scans an unfinished token anew with each chunk, so the chunks grow while one lasts. */
static bool refill(struct json_reader *json)
{
	const struct json_chunk *chunk = &json->tokenizer.chunk;
	for (size_t barren = 0; json_ok(json); barren += chunk->bytes.len) {
		if (chunk->fault.len) {
			json->error = error_at(json, chunk->fault_at, strbuf_str(&chunk->fault));
		} else if (barren > MAX_LINE_BYTES) {
			json_fail(json, "a value is longer than the limit of %" PRIu64 " MiB",
				  MAX_LINE_BYTES >> 20);
		} else {
			json_tokenizer_advance(&json->tokenizer,
					       MIN(MAX(barren, CHUNK_BYTES), LARGEST_CHUNK_BYTES));
			json->next = 0;
			json->end = chunk->tokens.len;
			if (json->end)
				break;
			if (!chunk->bytes.len) {
				json->cut_short = json->depth || !json->taken;
				break;
			}
		}
	}
	return json->next != json->end;
}

static inline enum json_type peek(struct json_reader *json)
{
	return json->next != json->end || refill(json) ? json->tokenizer.chunk.tokens.data[json->next].type
						       : JSON_NONE;
}

enum json_type json_peek(struct json_reader *json)
{
	return peek(json);
}

/* Consumes one token, and gives its text. */
static inline struct str take(struct json_reader *json)
{
	if (json->next == json->end && !refill(json))
		return STR("");
	const struct json_token *token = &json->tokenizer.chunk.tokens.data[json->next++];
	json->taken++;
	if (token->type == JSON_NONE)
		json->depth--;
	else if (token->type >= JSON_ARRAY && ++json->depth > MAX_NESTING)
		json_fail(json, "nested more than %d deep, which is the limit", MAX_NESTING);
	return json_token_text(&json->tokenizer.chunk, token);
}

static inline void return_to_depth(struct json_reader *json, uint32_t depth)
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
static inline struct str take_as(struct json_reader *json, enum json_type wanted, enum json_type tolerated)
{
	enum json_type found = peek(json);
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

/* Most numbers are a few plain digits, which cannot overflow. */
static inline bool parse_digits(struct str text, int64_t *value)
{
	enum { MOST_DIGITS = 18 };
	int64_t number = 0;
	size_t at = 0;
	for (; at < MIN(text.len, MOST_DIGITS) && char_is_digit(text.ptr[at]); at++)
		number = number * 10 + (text.ptr[at] - '0');
	*value = number;
	return at == text.len;
}

int64_t json_read_fixed(struct json_reader *json, unsigned decimals)
{
	struct str text = take_as(json, JSON_NUMBER, JSON_STRING);
	int64_t value = 0;
	if (!text.len || (!decimals && parse_digits(text, &value)) || str_to_fixed(text, decimals, &value))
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
	bool more = peek(json) != JSON_NONE;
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
