#include "cli/messages.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"

enum { BAR_DELAY_MS = 300, BAR_WIDTH = 24, BAR_LABEL_WIDTH = 36 };

static struct {
	int64_t started_ms;
	bool shown;
} bar;

void say(const char *format, ...)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	va_list args;
	va_start(args, format);
	strbuf_vprintf(&text, format, args);
	va_end(args);
	SCOPED(strbuf_deinit) struct strbuf printable = {0};
	for (struct str rest = strbuf_str(&text); rest.len; strbuf_add_char(&printable, '\n'))
		text_add_printable(&printable, str_split(&rest, '\n'));
	progress_bar_clear();
	fprintf(stderr, "cairn: %s", strbuf_cstr(&printable));
}

static void draw_bar(void *context, const char *what, uint64_t done, uint64_t total)
{
	(void)context;
	if (monotonic_ms() - bar.started_ms < BAR_DELAY_MS)
		return;
	SCOPED(strbuf_deinit) struct strbuf label = {0};
	text_add_printable(&label, str_basename(str_from(what)));
	struct str fitted = text_fit(strbuf_str(&label), BAR_LABEL_WIDTH);
	double share = total ? MIN((double)done / (double)total, 1.0) : 0;
	int filled = (int)(share * BAR_WIDTH);
	if (total)
		fprintf(stderr, "\r%.*s [%.*s%*s] %3.0f%%\033[K", STR_ARG(fitted), filled,
			"########################", BAR_WIDTH - filled, "", share * 100);
	else
		fprintf(stderr, "\r%.*s %.0f MB\033[K", STR_ARG(fitted), (double)done / 1e6);
	bar.shown = true;
}

struct progress progress_bar(void)
{
	bar.started_ms = monotonic_ms();
	return (struct progress){.report = isatty(STDERR_FILENO) ? draw_bar : NULL};
}

void progress_bar_clear(void)
{
	if (bar.shown)
		fputs("\r\033[K", stderr);
	bar.shown = false;
}
