#include "analysis/view/filters.h"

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

struct error *filter_time(struct view *view)
{
	view->from = INT64_MIN;
	view->to = INT64_MAX;
	if (!view->options.time)
		return NULL;
	struct time_span span = {.wall_zero = view->profile->wall_zero};
	bool timed = profile_time_span(view->profile, &span.first, &span.last);
	struct time_range range;
	TRY(time_range_parse(view->options.time, &span, &range));
	if (!timed)
		return error_new("--time cannot be used: this profile has no times");
	view->from = range.from;
	view->to = range.to;
	view->metric_has_waits = profile_find_waits(view->profile);
	if (range.to >= span.first && range.from <= span.last)
		return NULL;
	AUTO(free) char *miss = describe_miss(view->options.time, &span);
	if (range.by_clock)
		return error_new("%s", miss);
	vec_push(&view->notes, TAKE(miss));
	return NULL;
}
