#include "cli/usage/option.h"

#include <math.h>

#include "analysis/view/view.h"

static struct error *store_choice(const struct option_row *row, const char *text, int *choice)
{
	struct str words = str_from(row->argument);
	for (*choice = 0; words.len; ++*choice)
		if (str_equal(str_split(&words, '|'), str_from(text)))
			return NULL;
	return error_usage("--%s takes %s, not '%s'", row->name, row->argument, text);
}

static struct error *store_grouping(const struct option_row *row, const char *text, int *choice,
				    struct view_options *view)
{
	struct str name = str_from(text);
	view->by_label = str_strip_prefix(&name, STR("label:")) && name.len ? name.ptr : NULL;
	return store_choice(row, view->by_label ? "label:NAME" : text, choice);
}

static struct error *store_number(const struct option_row *row, const char *text, double *number)
{
	char *end;
	*number = strtod(text, &end);
	if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(*number) || *number < 0)
		return error_usage("--%s takes a number that is not negative, not '%s'", row->name, text);
	return NULL;
}

/* Removes "1.5m" and adds it. A number alone is seconds. */
static bool take_period(struct str *text, double *seconds)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"min", 60}, {"sec", 1},
		     {"s", 1},	   {"m", 60},	 {"h", 3600},  {"d", 86400}};
	char *end;
	double number = strtod(text->ptr, &end), unit = 0;
	if (end == text->ptr || !isfinite(number) || number < 0)
		return false;
	*text = str_between(end, str_end(*text));
	for (size_t i = 0; !unit && i < ARRAY_LEN(units); i++)
		unit = str_strip_prefix(text, str_from(units[i].name)) ? units[i].seconds : 0;
	if (!unit && (text->len || *seconds))
		return false;
	*seconds += number * (unit ? unit : 1);
	return true;
}

static struct error *store_seconds(const struct option_row *row, const char *text, double *seconds)
{
	struct str rest = str_from(text);
	*seconds = 0;
	do {
		if (!take_period(&rest, seconds))
			return error_usage(
				"--%s takes seconds, or a time such as 500ms, 2m or 1h30m, not '%s'",
				row->name, text);
	} while (rest.len);
	return NULL;
}

struct error *option_store(const struct option_row *row, const char *text, void *value,
			   struct view_options *view)
{
	switch (row->type) {
	case OPTION_FLAG:
		*(bool *)value = true;
		break;
	case OPTION_TEXT:
		*(const char **)value = text;
		break;
	case OPTION_LIST:
		vec_push((name_vec *)value, text);
		break;
	case OPTION_QUALIFIER:
		break; /* it needs its neighbour, so the parser stores it */
	case OPTION_COUNT:
		if (!str_to_u64(str_from(text), value) || !*(uint64_t *)value)
			return error_usage("--%s takes a whole number above 0, not '%s'", row->name, text);
		break;
	case OPTION_WHOLE:
		if (!str_to_u64(str_from(text), value))
			return error_usage("--%s takes a whole number, not '%s'", row->name, text);
		break;
	case OPTION_NUMBER:
		return store_number(row, text, value);
	case OPTION_SECONDS:
		return store_seconds(row, text, value);
	case OPTION_CHOICE:
		return store_choice(row, text, value);
	case OPTION_GROUPING:
		return store_grouping(row, text, value, view);
	}
	return NULL;
}
