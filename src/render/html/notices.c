#include "render/html/notices.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/vocabulary.h"
#include "render/report/header.h"

PRINTF_LIKE(2) static void write_text(struct json_writer *json, const char *format, ...)
{
	SCOPED(strbuf_deinit) struct strbuf raw = {0}, printable = {0};
	va_list args;
	va_start(args, format);
	strbuf_vprintf(&raw, format, args);
	va_end(args);
	text_add_printable(&printable, strbuf_str(&raw));
	json_str(json, NULL, strbuf_str(&printable));
}

static void note_truncation(struct json_writer *json, const struct view *view, const char *prefix)
{
	cost_t by_end[STACK_END_COUNT] = {0}, truncated = 0;
	vec_foreach (sample, &view->profile->samples)
		if (sample->metric == view->metric && view_sample_stack(view, sample) != NO_ID)
			by_end[sample->end] += sample_count(view->profile, sample);
	enum stack_end commonest = END_CUT;
	for (enum stack_end end = END_CUT; end < STACK_END_COUNT; end++) {
		truncated += by_end[end];
		if (by_end[end] > by_end[commonest])
			commonest = end;
	}
	if (truncated)
		write_text(
			json,
			"%s%s of %s stacks (%.1f%%) are truncated and hang under [truncated], so their outer "
			"callers' totals are too low; the commonest reason: %s",
			prefix, cost_text(truncated, 0).digits, cost_text(view->samples, 0).digits,
			cost_percent(truncated, view->samples), stack_end_terms[commonest].phrase);
}

void notices_write(struct json_writer *json, const struct view *view, const char *prefix)
{
	static const enum counter losses[] = {COUNTER_LOST, COUNTER_THROTTLED};
	const struct profile *profile = view->profile;
	note_truncation(json, view, prefix);
	for (size_t i = 0; i < ARRAY_LEN(losses); i++)
		if (profile->counters[losses[i]])
			write_text(json, "%s%" PRIu64 " %s", prefix, profile->counters[losses[i]],
				   counter_terms[losses[i]].phrase);
	vec_foreach (warning, &profile->warnings)
		write_text(json, "%s%s", prefix, profile_string(profile, *warning));
	vec_foreach (note, &view->notes)
		write_text(json, "%s%s", prefix, *note);
}

void notices_write_filters(struct json_writer *json, const struct view *view)
{
	SCOPED(strbuf_deinit) struct strbuf filters = {0};
	header_add_filters(&filters, view, "\n");
	for (struct str rest = strbuf_str(&filters); rest.len;)
		json_str(json, NULL, str_split(&rest, '\n'));
}
