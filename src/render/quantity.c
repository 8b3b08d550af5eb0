#include "render/quantity.h"

#include <math.h>
#include <stdio.h>

struct scale {
	double step;
	const char *suffixes[8]; /* ends with NULL */
};

static const struct scale times = {1000, {" ns", " us", " ms", " s"}};
static const struct scale sizes = {1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"}};
static const struct scale counts = {1000, {"", "k", "M", "G", "T", "P", "E"}};

static const struct shown_unit {
	const char *name;
	const struct scale *scale;
	double factor; /* to the scale's first unit */
} shown_units[] = {
	{UNIT_NANOSECONDS, &times, 1}, {"microseconds", &times, 1e3}, {"milliseconds", &times, 1e6},
	{"seconds", &times, 1e9},      {"bytes", &sizes, 1},
};

static struct cost_text scaled_text(double value, const struct scale *scale)
{
	if (value == 0)
		return cost_text(0, 0);
	size_t step = 0;
	for (; fabs(value) >= scale->step - 0.5 && scale->suffixes[step + 1]; step++)
		value /= scale->step;
	int decimals = step == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
	/* A half goes away from zero, as in JavaScript; printf() would take it to the even digit. */
	double shift = pow(10, decimals);
	struct cost_text text;
	snprintf(text.digits, sizeof text.digits, "%.*f%s", decimals, round(value * shift) / shift,
		 scale->suffixes[step]);
	return text;
}

struct cost_text duration_text(double nanoseconds)
{
	return scaled_text(nanoseconds, &times);
}

struct cost_text size_text(double bytes)
{
	return scaled_text(bytes, &sizes);
}

static const struct shown_unit *find_unit(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(shown_units); i++)
		if (strcmp(shown_units[i].name, name) == 0)
			return &shown_units[i];
	return NULL;
}

bool unit_is_shown(const char *unit)
{
	return find_unit(unit) != NULL;
}

struct cost_text unit_text(const char *unit, cost_t cost, unsigned decimals)
{
	double value = (double)cost / pow(10, decimals);
	const struct shown_unit *shown = find_unit(unit);
	if (shown)
		return scaled_text(value * shown->factor, shown->scale);
	return fabs(value) < 1e7 ? cost_text(cost, decimals) : scaled_text(value, &counts);
}

struct cost_text quantity_text(const struct view *view, cost_t cost)
{
	return unit_text(view->unit, cost, view->decimals);
}

struct str noun_for_count(const char *plural, const char *count)
{
	struct str noun = str_from(plural);
	if (strcmp(count, "1") == 0)
		str_strip_suffix(&noun, str_ends_with(noun, STR("sses")) || str_ends_with(noun, STR("ches"))
						? STR("es")
						: STR("s"));
	return noun;
}

void quantity_add_phrase(struct strbuf *out, const struct view *view, cost_t cost)
{
	strbuf_add(out, str_from(quantity_text(view, cost).digits));
	if (unit_is_shown(view->unit))
		return;
	strbuf_add_char(out, ' ');
	strbuf_add(out, noun_for_count(view_unit_noun(view), quantity_text(view, cost).digits));
}
