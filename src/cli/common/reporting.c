#include "cli/common/reporting.h"

#include <sys/ioctl.h>

#include "analysis/tables/find_function.h"
#include "cli/messages.h"

enum { DEFAULT_TEXT_ROWS = 50 };

uint64_t table_limit(const struct table_settings *settings)
{
	if (settings->all)
		return 0;
	return settings->limit || settings->format != REPORT_TEXT ? settings->limit : DEFAULT_TEXT_ROWS;
}

bool wants_colour(FILE *file)
{
	return isatty(shown_on(file)) && !str_from(getenv("NO_COLOR")).len &&
	       !str_equal(str_from(getenv("TERM")), STR("dumb"));
}

/* 0 if it is not a terminal. */
static unsigned terminal_width(FILE *file)
{
	struct winsize size;
	return ioctl(shown_on(file), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

struct report_style style_for(FILE *file, enum report_format format, const struct view *view)
{
	return (struct report_style){.format = format,
				     .width = view->options.full_names ? 0 : terminal_width(file),
				     .colour = wants_colour(file)};
}

struct error *choose_function(const struct view *view, const char *name, uint32_t *symbol)
{
	SCOPED(strbuf_deinit) struct strbuf note = {0};
	TRY(find_function(view, name, &note, symbol));
	if (note.len)
		say("%s", strbuf_cstr(&note));
	return NULL;
}
