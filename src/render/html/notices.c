#include "render/html/notices.h"

#include "base/text.h"
#include "profile/vocabulary.h"
#include "render/caution.h"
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

static enum stack_end costliest_truncation(const struct view *view)
{
	cost_t by_end[STACK_END_COUNT] = {0};
	vec_foreach (sample, &view->profile->samples)
		if (sample->metric == view->metric && view_sample_stack(view, sample) != NO_ID)
			by_end[sample->end] += cost_abs(view_sample_cost(view, sample));
	enum stack_end costliest = END_CUT;
	for (enum stack_end end = END_CUT; end < STACK_END_COUNT; end++)
		if (by_end[end] > by_end[costliest])
			costliest = end;
	return costliest;
}

static void note_caution(struct json_writer *json, const struct view *view, const char *prefix)
{
	SCOPED(caution_deinit) struct caution caution;
	caution_init(&caution, view);
	SCOPED(strbuf_deinit) struct strbuf gap = {0};
	caution_add_gap(&gap, &caution);
	if (gap.len)
		write_text(json, "%sCaution: %s", prefix, strbuf_cstr(&gap));
	if (view->truncated_samples)
		strbuf_printf(&caution.faults,
			      ". Truncated stacks hang under [truncated], so their outer callers' totals are "
			      "too low; "
			      "the main reason: %s",
			      stack_end_terms[costliest_truncation(view)].phrase);
	if (caution.faults.len)
		write_text(json, "%sCaution: %s", prefix, strbuf_cstr(&caution.faults));
}

void notices_write(struct json_writer *json, const struct view *view, const char *prefix)
{
	const struct profile *profile = view->profile;
	note_caution(json, view, prefix);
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
