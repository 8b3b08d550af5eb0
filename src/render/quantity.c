#include "render/quantity.h"

#include <math.h>
#include <stdio.h>

/* `suffixes` go up by factors of 1000, and end with NULL. */
static struct cost_text scaled_text(double value, const char *const *suffixes)
{
	size_t step = 0;
	for (; fabs(value) >= 999.5 && suffixes[step + 1]; step++)
		value /= 1000;
	int decimals = step == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
	struct cost_text text;
	snprintf(text.digits, sizeof text.digits, "%.*f%s", decimals, value, suffixes[step]);
	return text;
}

struct cost_text duration_text(double nanoseconds)
{
	static const char *const units[] = {" ns", " us", " ms", " s", NULL};
	return nanoseconds == 0 ? cost_text(0, 0) : scaled_text(nanoseconds, units);
}

static bool is_duration(const struct view *view)
{
	return strcmp(view->unit, UNIT_NANOSECONDS) == 0;
}

struct cost_text quantity_text(const struct view *view, cost_t cost)
{
	static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E", NULL};
	double value = (double)cost / pow(10, view->decimals);
	if (is_duration(view))
		return duration_text(value);
	return fabs(value) < 1e7 ? cost_text(cost, view->decimals) : scaled_text(value, prefixes);
}

void quantity_add_phrase(struct strbuf *out, const struct view *view, cost_t cost)
{
	strbuf_add(out, str_from(quantity_text(view, cost).digits));
	if (is_duration(view))
		return;
	strbuf_add_char(out, ' ');
	strbuf_add(out, str_from(view_unit_noun(view)));
}
