/*
 * A stream of bytes from a file, standard input or memory, with gzip, zstd and xz undone.
 *
 * A plain file is mapped ("whole"): one peek gives all the rest of it, and pointers into it stay valid
 * until the input is destroyed. Any other input is buffered, and its pointers last until the next peek.
 * A failure to read or decompress looks like the end of the input; input_take_error() tells them apart.
 */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct input;

/* "-" is standard input. */
struct error *input_open(const char *path, struct input **result);
/* Borrows `bytes`. */
NEVER_NULL struct input *input_from_memory(const char *name, struct str bytes);
void input_destroy(struct input *input);
DEFINE_AUTO(input_destroy, struct input *)

/* `report` is called every few megabytes. `total` is 0 when unknown. */
struct progress {
	void (*report)(void *context, const char *what, uint64_t done, uint64_t total);
	void *context;
};
void input_set_progress(struct input *input, struct progress progress);

const char *input_name(const struct input *input);
bool input_is_whole(const struct input *input);
/* The number of (decompressed) bytes skipped so far. */
uint64_t input_offset(const struct input *input);

/* The unread bytes at hand: at least `want` of them, unless the input ends first. */
struct str input_peek(struct input *input, size_t want);
/* Moves on by `count` bytes, which need not have been peeked. False if the input ends first. */
bool input_skip(struct input *input, uint64_t count);
/* All the rest in one piece, without skipping it. Fails past MAX_WHOLE_BYTES or if reading failed. */
struct error *input_peek_all(struct input *input, struct str *bytes);
/* Makes the input whole, if need be through a nameless temporary file. Only before anything is skipped. */
struct error *input_make_whole(struct input *input);

/* Gives the next line without its LF or CRLF, and skips it. False at the end. */
bool input_line(struct input *input, struct str *line);
/* The number of the line that input_line() gave last, from 1. */
uint64_t input_line_number(const struct input *input);
/* Whether that line had its LF. */
bool input_line_was_ended(const struct input *input);

/* Why the input ended early, or NULL. Its errnum is EFBIG if the input went past a limit. */
struct error *input_take_error(struct input *input);
