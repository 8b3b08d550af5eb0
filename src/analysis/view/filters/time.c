#include "analysis/view/filters/filters.h"

#include "analysis/view/time_range.h"
#include "base/date.h"

enum { MILLISECONDS = 3, MICROSECONDS = 6 };

static char *describe_miss(const char *text, const struct time_span *span)
{
	struct strbuf out = {0};
	strbuf_printf(&out, "--time '%s' lies outside the recording, which lasts %s s", text,
		      cost_text((span->last - span->first) / 1000, MICROSECONDS).digits);
	if (span->wall_zero)
		strbuf_printf(&out, ", from %s to %s",
			      date_text(span->wall_zero + span->first, MILLISECONDS).text,
			      date_text(span->wall_zero + span->last, MILLISECONDS).text);
	return strbuf_take(&out);
}

/* NULL unless all of the range lies in a gap of the recording. */
static char *describe_gap(const struct profile *profile, const char *text, struct time_range range)
{
	int64_t stop = NO_TIME;
	vec_foreach (interval, &profile->recorded) {
		if (interval->start <= range.to && interval->end >= range.from)
			return NULL;
		stop = interval->end < range.from ? MAX(stop, interval->end) : stop;
	}
	if (stop == NO_TIME || !profile->wall_zero)
		return NULL;
	return xasprintf(
		"--time '%s' lies in a gap: the recording had stopped at %s; 'cairn info' lists the gaps",
		text, date_text(profile->wall_zero + stop, MILLISECONDS).text);
}

static double unrecorded_share(const struct profile *profile, struct interval range)
{
	if (!profile->recorded.len || range.start >= range.end)
		return 0;
	AUTO_VEC interval_vec gaps = {0};
	struct interval all = profile_find_gaps(profile, &gaps);
	vec_push(&gaps, (struct interval){range.start, all.start});
	vec_push(&gaps, (struct interval){all.end, range.end});
	double missing = 0;
	vec_foreach (gap, &gaps)
		missing += (double)MAX((cost_t)MIN(gap->end, range.end) - MAX(gap->start, range.start), 0);
	return missing / ((double)range.end - (double)range.start);
}

struct error *filter_time(struct view *view)
{
	view->from = INT64_MIN;
	view->to = INT64_MAX;
	if (!view->options.time)
		return NULL;
	const struct profile *profile = view->profile;
	struct time_span span = {.wall_zero = profile->wall_zero}, whole = span;
	bool timed = profile_time_span(profile, &span.first, &span.last);
	/* A range counts within the whole folder, of which only a part may be here. */
	bool is_excerpt = profile_is_excerpt(profile);
	whole.first = is_excerpt ? profile->folder.start : span.first;
	whole.last = is_excerpt ? profile->folder.end : span.last;
	struct time_range range;
	TRY(time_range_parse(view->options.time, &whole, &range));
	if (!timed && !is_excerpt)
		return error_new("--time cannot be used: this profile has no times");
	view->from = range.from;
	view->to = range.to;
	view->metric_has_waits = profile_find_waits(profile);
	whole.last = timed ? MAX(whole.last, span.last) : whole.last;
	/* A machine went on before and after its folder's files, while a command did not. */
	bool is_whole_range = is_excerpt && range.by_clock;
	struct interval asked = {
		is_whole_range && range.from > -MAX_TIME ? range.from : MAX(range.from, whole.first),
		is_whole_range && range.to < MAX_TIME ? range.to : MIN(range.to, whole.last)};
	view->unrecorded_share = unrecorded_share(profile, asked);
	bool is_outside = range.to < whole.first || range.from > whole.last;
	AUTO(free)
	char *miss = is_outside ? describe_miss(view->options.time, &whole)
				: describe_gap(profile, view->options.time, range);
	if (miss && range.by_clock)
		return error_new("%s", miss);
	if (miss)
		vec_push(&view->notes, TAKE(miss));
	return NULL;
}
