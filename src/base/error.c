#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/strbuf.h"

/* Formats the variable arguments that follow `format` into the strbuf `text`. */
#define FORMAT_ARGUMENTS(text, format)              \
	do {                                        \
		va_list args;                       \
		va_start(args, format);             \
		strbuf_vprintf(text, format, args); \
		va_end(args);                       \
	} while (0)

static struct error *error_create(struct strbuf *text, int errnum, bool is_usage)
{
	struct error *err = xmalloc(sizeof *err);
	*err = (struct error){.message = strbuf_take(text), .errnum = errnum, .is_usage = is_usage};
	return err;
}

void error_destroy(struct error *err)
{
	if (!err)
		return;
	free(err->message);
	free(err);
}

struct error *error_new(const char *format, ...)
{
	struct strbuf text = {0};
	FORMAT_ARGUMENTS(&text, format);
	return error_create(&text, 0, false);
}

struct error *error_usage(const char *format, ...)
{
	struct strbuf text = {0};
	FORMAT_ARGUMENTS(&text, format);
	return error_create(&text, 0, true);
}

struct error *error_errno(const char *format, ...)
{
	int errnum = errno;
	struct strbuf text = {0};
	FORMAT_ARGUMENTS(&text, format);
	strbuf_printf(&text, ": %s", strerror(errnum));
	return error_create(&text, errnum, false);
}

struct error *error_wrap(struct error *err, const char *format, ...)
{
	if (!err)
		return NULL;
	struct strbuf text = {0};
	FORMAT_ARGUMENTS(&text, format);
	strbuf_printf(&text, ": %s", err->message);
	free(err->message);
	err->message = strbuf_take(&text);
	return err;
}
