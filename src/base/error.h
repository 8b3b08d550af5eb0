/*
 * Errors that say where. A fallible function returns `struct error *`, NULL on success, and leaves its
 * results in its last parameters. Whoever receives an error returns it, wraps it or destroys it.
 *
 * A message starts in lower case and has no final stop. Further lines may give the remedy.
 */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

struct error {
	char *message;
	int errnum;    /* the errno behind it, or 0 */
	bool is_usage; /* the command line is wrong, not the input */
};

NEVER_NULL PRINTF_LIKE(1) struct error *error_new(const char *format, ...);
NEVER_NULL PRINTF_LIKE(1) struct error *error_usage(const char *format, ...);
/* "MESSAGE: strerror(errno)" */
NEVER_NULL PRINTF_LIKE(1) struct error *error_errno(const char *format, ...);
/* Puts "CONTEXT: " before the message. Passes NULL through. */
__attribute__((warn_unused_result))
PRINTF_LIKE(2) struct error *error_wrap(struct error *err, const char *format, ...);
void error_destroy(struct error *err);
DEFINE_AUTO(error_destroy, struct error *)

/* Returns the error of `call`, if it has one, from the enclosing function. */
#define TRY(call)                                  \
	do {                                       \
		struct error *try_error_ = (call); \
		if (try_error_)                    \
			return try_error_;         \
	} while (0)
