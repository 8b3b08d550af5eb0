#include "base/json_tokens.h"

#include <errno.h>
#include <yajl/yajl_parse.h>

#include "base/parallel.h"

/* Handing over to a thread is worth it for a chunk of this size, once the input has proved to be larger. */
#define AHEAD_BYTES ((size_t)512 << 10)

static inline int queue(struct json_chunk *chunk, enum json_type type, struct str text)
{
	uintptr_t at = text.len ? (uintptr_t)text.ptr - (uintptr_t)chunk->bytes.data : 0;
	bool is_copied = at >= chunk->bytes.len;
	/* A number ends with its text, which saves asking the library for the commonest of tokens. */
	size_t end =
		type == JSON_NUMBER && !is_copied ? at + text.len : yajl_get_bytes_consumed(chunk->parser);
	vec_push(&chunk->tokens, (struct json_token){.text = (uint32_t)(is_copied ? chunk->texts.len : at),
						     .len = (uint32_t)text.len,
						     .end = (uint32_t)end,
						     .type = (uint8_t)type,
						     .is_copied = is_copied});
	if (is_copied)
		strbuf_add(&chunk->texts, text);
	return 1;
}

static int on_null(void *chunk)
{
	return queue(chunk, JSON_NULL, STR(""));
}

static int on_bool(void *chunk, int value)
{
	return queue(chunk, JSON_BOOL, value ? STR("1") : STR(""));
}

static int on_number(void *chunk, const char *text, size_t len)
{
	return queue(chunk, JSON_NUMBER, (struct str){text, len});
}

static int on_string(void *chunk, const unsigned char *text, size_t len)
{
	return queue(chunk, JSON_STRING, (struct str){(const char *)text, len});
}

static int on_object(void *chunk)
{
	return queue(chunk, JSON_OBJECT, STR(""));
}

static int on_array(void *chunk)
{
	return queue(chunk, JSON_ARRAY, STR(""));
}

static int on_close(void *chunk)
{
	return queue(chunk, JSON_NONE, STR(""));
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

void json_tokenizer_init(struct json_tokenizer *tokenizer, struct input *input)
{
	struct yajl_handle_t *parser = yajl_alloc(&callbacks, NULL, &tokenizer->ahead);
	if (!parser)
		alloc_failed();
	yajl_config(parser, yajl_dont_validate_strings, 1);
	*tokenizer = (struct json_tokenizer){.chunk.parser = parser, .ahead.parser = parser, .input = input};
}

static void chunk_deinit(struct json_chunk *chunk)
{
	strbuf_deinit(&chunk->bytes);
	strbuf_deinit(&chunk->texts);
	strbuf_deinit(&chunk->fault);
	vec_deinit(&chunk->tokens);
}

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) < 0 && errno == EINTR)
		continue;
}

/* A chunk without bytes tells it to end. */
static void stop_thread(struct json_tokenizer *tokenizer)
{
	if (tokenizer->is_thread_scanning)
		wait_for(&tokenizer->scanned);
	tokenizer->ahead.bytes.len = 0;
	sem_post(&tokenizer->loaded);
	pthread_join(tokenizer->thread, NULL);
	sem_destroy(&tokenizer->loaded);
	sem_destroy(&tokenizer->scanned);
}

void json_tokenizer_deinit(struct json_tokenizer *tokenizer)
{
	if (tokenizer->has_thread)
		stop_thread(tokenizer);
	if (tokenizer->chunk.parser)
		yajl_free(tokenizer->chunk.parser);
	chunk_deinit(&tokenizer->chunk);
	chunk_deinit(&tokenizer->ahead);
}

static void load_ahead(struct json_tokenizer *tokenizer, size_t size)
{
	struct json_chunk *chunk = &tokenizer->ahead;
	chunk->bytes.len = chunk->texts.len = chunk->tokens.len = chunk->fault.len = 0;
	chunk->offset = input_offset(tokenizer->input);
	strbuf_add(&chunk->bytes, str_head(input_peek(tokenizer->input, size), size));
	input_skip(tokenizer->input, chunk->bytes.len);
	tokenizer->is_ahead_loaded = true;
}

static void scan(struct json_chunk *chunk)
{
	if (!chunk->bytes.len ||
	    !yajl_parse(chunk->parser, (const unsigned char *)chunk->bytes.data, chunk->bytes.len))
		return;
	unsigned char *reason = yajl_get_error(chunk->parser, 0, NULL, 0);
	struct str message = str_trim(str_from((const char *)reason));
	str_strip_suffix(&message, STR("."));
	strbuf_add(&chunk->fault, message.len ? message : STR("not JSON"));
	chunk->fault_at = yajl_get_bytes_consumed(chunk->parser);
	yajl_free_error(chunk->parser, reason);
}

static void *keep_scanning(void *context)
{
	struct json_tokenizer *tokenizer = context;
	for (wait_for(&tokenizer->loaded); tokenizer->ahead.bytes.len; wait_for(&tokenizer->loaded)) {
		scan(&tokenizer->ahead);
		sem_post(&tokenizer->scanned);
	}
	return NULL;
}

static bool start_thread(struct json_tokenizer *tokenizer)
{
	if (parallel_threads() < 2 || sem_init(&tokenizer->loaded, 0, 0) < 0 ||
	    sem_init(&tokenizer->scanned, 0, 0) < 0)
		return false;
	AUTO(error_destroy)
	struct error *error = start_background_thread(&tokenizer->thread, keep_scanning, tokenizer);
	return !error;
}

/* The chunks have the same sizes with one thread, so the result does not depend on how many there are. */
static void start_ahead(struct json_tokenizer *tokenizer)
{
	load_ahead(tokenizer, AHEAD_BYTES);
	tokenizer->has_thread = tokenizer->has_thread || start_thread(tokenizer);
	tokenizer->is_thread_scanning = tokenizer->has_thread && tokenizer->ahead.bytes.len;
	if (tokenizer->is_thread_scanning)
		sem_post(&tokenizer->loaded);
}

void json_tokenizer_advance(struct json_tokenizer *tokenizer, size_t size)
{
	if (!tokenizer->is_ahead_loaded)
		load_ahead(tokenizer, size);
	if (tokenizer->is_thread_scanning)
		wait_for(&tokenizer->scanned);
	else
		scan(&tokenizer->ahead);
	tokenizer->is_ahead_loaded = tokenizer->is_thread_scanning = false;
	struct json_chunk spent = tokenizer->chunk, *chunk = &tokenizer->chunk;
	*chunk = tokenizer->ahead;
	tokenizer->ahead = spent;
	if (chunk->offset >= AHEAD_BYTES && chunk->tokens.len && !chunk->fault.len)
		start_ahead(tokenizer);
}
