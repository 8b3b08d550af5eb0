#include "analysis/view/filters/filters.h"

#include "analysis/view/time_range.h"
#include "profile/labels.h"

static struct error *find_name(const struct profile *profile, struct str wanted, uint32_t *name)
{
	AUTO_VEC id_vec names = {0};
	label_list_names(profile, &names);
	SCOPED(strbuf_deinit) struct strbuf known = {0};
	vec_foreach (candidate, &names) {
		*name = *candidate;
		if (str_equal(profile_str(profile, *name), wanted))
			return NULL;
		strbuf_join(&known, ", ", "%s", profile_string(profile, *name));
	}
	return error_new("no label is called '%.*s'; this profile has: %s", STR_ARG(wanted),
			 known.len ? strbuf_cstr(&known) : "none");
}

/* One --label. */
struct condition {
	uint32_t name;
	struct str text;
	bool has_numbers;
	cost_t least, most;
};

/* Decimal, hexadecimal, or a duration with its unit. */
static bool parse_number(struct str text, cost_t *number)
{
	int64_t small;
	uint64_t large;
	if (str_to_i64(text, &small) || (str_ends_with(text, STR("s")) && duration_parse(text, &small)))
		*number = small;
	else if (str_starts_with(text, STR("0x")) ? str_to_hex(text, &large) : str_to_u64(text, &large))
		*number = large;
	else
		return false;
	return true;
}

static bool parse_numbers(struct str text, cost_t *least, cost_t *most)
{
	const char *dots = str_find(text, STR(".."));
	if (!dots)
		return parse_number(text, least) && parse_number(text, most);
	struct str from = str_between(text.ptr, dots), to = str_between(dots + 2, str_end(text));
	*least = INT64_MIN;
	*most = UINT64_MAX;
	return (!from.len || parse_number(from, least)) && (!to.len || parse_number(to, most));
}

static struct error *parse_condition(const struct profile *profile, const char *option,
				     struct condition *condition)
{
	if (!strchr(option, '='))
		return error_usage("--label takes NAME=VALUE, not '%s'", option);
	condition->text = str_from(option);
	TRY(find_name(profile, str_split(&condition->text, '='), &condition->name));
	condition->has_numbers = parse_numbers(condition->text, &condition->least, &condition->most);
	return NULL;
}

static bool meets(const struct profile *profile, const struct label_set *set,
		  const struct condition *condition)
{
	for (uint32_t i = set->first; i < set->first + set->len; i++) {
		const struct label *label = &profile->labels.data[i];
		if (label->name != condition->name)
			continue;
		if (label->kind == LABEL_TEXT
			    ? str_equal(profile_str(profile, label->text), condition->text)
			    : condition->has_numbers && label_as_number(label) >= condition->least &&
				      label_as_number(label) <= condition->most)
			return true;
	}
	return false;
}

static void mark_sets(struct view *view, const struct condition *condition, bool *marks)
{
	const struct profile *profile = view->profile;
	bool found = false;
	for (size_t set = 0; set < profile->label_sets.len; set++)
		if (meets(profile, &profile->label_sets.data[set], condition))
			found = marks[set] = true;
	const char *name = profile_string(profile, condition->name);
	if (!found)
		vec_push(&view->notes, xasprintf("--label '%s=%.*s' matches no sample; 'cairn report --by "
						 "label:%s' lists the values",
						 name, STR_ARG(condition->text), name));
}

/* A set must meet one of the conditions on each name. */
static struct error *keep_sets(struct view *view)
{
	AUTO_VEC VEC(struct condition) conditions = {0};
	vec_foreach (option, &view->options.labels) {
		vec_push(&conditions, (struct condition){0});
		TRY(parse_condition(view->profile, *option, &vec_last(&conditions)));
	}
	size_t count = view->profile->label_sets.len;
	view->keeps_labels = memset(xmalloc(count), true, count);
	vec_foreach (first, &conditions) {
		uint32_t name = first->name;
		if (name == NO_ID)
			continue;
		AUTO(free) bool *marks = xcalloc(count, sizeof *marks);
		vec_foreach (condition, &conditions) {
			if (condition->name != name)
				continue;
			mark_sets(view, condition, marks);
			condition->name = NO_ID;
		}
		for (size_t set = 0; set < count; set++)
			view->keeps_labels[set] &= marks[set];
	}
	return NULL;
}

static struct error *number_values(struct view *view)
{
	const struct profile *profile = view->profile;
	uint32_t name = 0;
	TRY(find_name(profile, str_from(view->options.by_label), &name));
	strset_add(&view->values, STR(NO_LABEL_NAME));
	view->value_of_labels = xcalloc(profile->label_sets.len, sizeof *view->value_of_labels);
	SCOPED(strbuf_deinit) struct strbuf value = {0};
	for (uint32_t set = 0; set < profile->label_sets.len; set++, value.len = 0) {
		const struct label *label = label_find(profile, set, name);
		if (!label)
			continue;
		label_add_value(&value, profile, label);
		view->value_of_labels[set] = strset_add(&view->values, strbuf_str(&value));
	}
	return NULL;
}

struct error *filter_labels(struct view *view)
{
	if (view->options.labels.len)
		TRY(keep_sets(view));
	return view->options.by_label ? number_values(view) : NULL;
}
