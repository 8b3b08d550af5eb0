#include "cli/usage/option.h"

#include <math.h>

#include "analysis/view/time_range.h"
#include "analysis/view/view.h"
#include "base/clock.h"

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

static struct error *store_seconds(const struct option_row *row, const char *text, double *seconds)
{
	int64_t nanoseconds;
	if (duration_parse(str_from(text), &nanoseconds)) {
		*seconds = (double)nanoseconds / NS_PER_SECOND;
		return NULL;
	}
	/* A plain number may be more seconds than 64 bits have nanoseconds. */
	AUTO(error_destroy) struct error *err = store_number(row, text, seconds);
	if (err || strchr(text, '%'))
		return error_usage("--%s takes seconds, or a time such as 500ms, 2m or 1h30m, not '%s'",
				   row->name, text);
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
