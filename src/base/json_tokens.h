/*
 * JSON text to tokens, one chunk of the input at a time, for json_reader.h. In a large input, the next chunk
 * is scanned on another thread while the reader works on this one.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "base/input.h"
#include "base/strbuf.h"

enum json_type { JSON_NONE, JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

struct json_token {
	uint32_t text, len; /* within the chunk's `bytes`; or if `is_copied`, within its `texts` */
	uint32_t end;	    /* within `bytes` */
	uint8_t type;	    /* enum json_type; JSON_NONE closes an array or object, and a key is a string */
	bool is_copied;	    /* as it had escapes, or began in an earlier chunk */
};

/* Two threads work on one each, so they must share no cache line. */
struct json_chunk {
	_Alignas(128) struct yajl_handle_t *parser;
	uint64_t offset; /* within the input */
	struct strbuf bytes, texts;
	VEC(struct json_token) tokens;
	struct strbuf fault; /* unless empty: what is wrong at `fault_at` of `bytes`, after the last token */
	size_t fault_at;
};

struct json_tokenizer {
	struct json_chunk chunk;
	struct json_chunk ahead;
	struct input *input;
	pthread_t thread;
	sem_t loaded, scanned; /* the thread waits for the one, and posts the other */
	bool is_ahead_loaded, has_thread, is_thread_scanning;
};

/* It must not move afterwards. */
void json_tokenizer_init(struct json_tokenizer *tokenizer, struct input *input);
void json_tokenizer_deinit(struct json_tokenizer *tokenizer);
/* Replaces `chunk` by the next, which has no bytes at the end of the input. One that is not yet under way
 * gets at least `size` of them. */
void json_tokenizer_advance(struct json_tokenizer *tokenizer, size_t size);

static inline struct str json_token_text(const struct json_chunk *chunk, const struct json_token *token)
{
	return (struct str){(token->is_copied ? chunk->texts.data : chunk->bytes.data) + token->text,
			    token->len};
}
