/*
 * Streaming JSON input: a pull interface over yajl. Memory does not grow with the size of the input.
 *
 *	SCOPED(json_reader_deinit) struct json_reader json;
 *	json_reader_init(&json, input);
 *	json_foreach_member (&json, top) {
 *		if (json_key_is(&top, "weights"))
 *			json_foreach_element (&json)
 *				vec_push(&weights, json_read_int(&json));
 *	}
 *	TRY(json_reader_finish(&json));
 *
 * Whatever the body of a loop leaves unread is skipped. null counts as an empty object, array or string, or
 * as 0; any other value of the wrong type is a failure. As with a cursor, the first failure sticks: loops
 * end and reads give zero. An input that ends early does the same, but sets `cut_short` and is no error.
 * So check json_ok() after reading a record, and before using it.
 *
 * Keys, strings and the text of numbers are valid until the next call on the reader.
 */
#pragma once

#include "base/json_tokens.h"

struct json_reader {
	struct json_tokenizer tokenizer;
	size_t next, end; /* the tokens that are left of its chunk */
	uint64_t taken;
	uint32_t depth;
	bool cut_short;
	struct error *error;
};

void json_reader_init(struct json_reader *json, struct input *input);
void json_reader_deinit(struct json_reader *json);
/* Reads what is left of the input, and hands over the first failure. */
struct error *json_reader_finish(struct json_reader *json);

static inline bool json_ok(const struct json_reader *json)
{
	return !json->error && !json->cut_short;
}

/* Fails with "NAME: byte N: MESSAGE", unless the reader has stopped already. */
PRINTF_LIKE(2) void json_fail(struct json_reader *json, const char *format, ...);

/* The type of the next value, which stays unread. */
enum json_type json_peek(struct json_reader *json);
void json_skip(struct json_reader *json);

/* A string, or the text of a number. */
struct str json_read_str(struct json_reader *json);
bool json_read_bool(struct json_reader *json);
/* A number, or a string that holds one, times 10^decimals and rounded. */
int64_t json_read_fixed(struct json_reader *json, unsigned decimals);
int64_t json_read_int(struct json_reader *json);

/* The state of a loop over an array or object. */
struct json_scope {
	struct str key;
	uint64_t value_at;
	uint32_t depth; /* 0 if there is nothing to loop over */
	bool is_object;
};

struct json_scope json_enter(struct json_reader *json, enum json_type type);
/* Moves to the next element, or past the next key. False at the end. */
bool json_advance(struct json_reader *json, struct json_scope *scope);

#define json_foreach_member(json, member) \
	for (struct json_scope member = json_enter(json, JSON_OBJECT); json_advance(json, &(member));)
#define json_foreach_element(json) JSON_FOREACH_ELEMENT(json, __COUNTER__)
#define JSON_FOREACH_ELEMENT(json, serial) JSON_FOREACH_ELEMENT_AS(json, serial)
#define JSON_FOREACH_ELEMENT_AS(json, serial)                                  \
	for (struct json_scope element##serial = json_enter(json, JSON_ARRAY); \
	     json_advance(json, &element##serial);)
#define json_key_is(member, literal) str_equal((member)->key, STR(literal))

/* For sniffing. `head` is the start of an input; these give the type of the value under `key` in its
 * top-level object, or in the first object of its top-level array. JSON_NONE if no such key is in sight. */
enum json_type json_sniff_key(struct str head, const char *key);
enum json_type json_sniff_element_key(struct str head, const char *key);
