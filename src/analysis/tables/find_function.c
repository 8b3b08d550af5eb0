#include "analysis/tables/find_function.h"

#include "analysis/tables/cost_table.h"
#include "base/pattern.h"
#include "profile/near_names.h"

enum { OTHERS_NAMED = 3 };

/* By its name as shown, with its parameter list, or as the linker knows it. */
static bool match_exactly(const struct view *view, struct str name, bool *matches)
{
	const struct profile *profile = view->profile;
	bool found = false;
	for (size_t i = 1; i < profile->functions.len && name.len; i++) {
		const struct function *function = &profile->functions.data[i];
		uint32_t symbol = view->symbol_of_function[i];
		if (str_equal(name, view->symbols.data[symbol].name) ||
		    str_equal(name, view->symbols.data[symbol].bare_name) ||
		    str_equal(name, profile_str(profile, function->name)) ||
		    str_equal(name, profile_str(profile, function->linkage_name)))
			found = matches[symbol] = true;
	}
	return found;
}

struct error *match_functions(const struct view *view, const char *expression, bool *matches, bool *found)
{
	*found = match_exactly(view, str_from(expression), matches);
	AUTO(pattern_destroy) struct pattern *pattern = NULL;
	AUTO(error_destroy) struct error *err = pattern_create(expression, &pattern);
	if (err) /* A name such as operator[] need not be a valid pattern. */
		return *found ? NULL : TAKE(err);
	for (size_t i = 1; i < view->symbols.len; i++)
		if (pattern_matches(pattern, view->symbols.data[i].bare_name))
			*found = matches[i] = true;
	return pattern_check(pattern);
}

void add_no_match(struct strbuf *out, const struct view *view, const char *expression)
{
	struct near_names near = {.wanted = str_from(expression)};
	for (size_t i = 1; i < view->symbols.len; i++)
		near_names_offer(&near, view->symbols.data[i].name);
	strbuf_printf(out, "'%s' matches no function", expression);
	near_names_add_question(out, &near);
}

static void add_candidate(struct strbuf *out, const struct view *view, const struct cost_row *row)
{
	strbuf_printf(out, "%.*s%s%s", STR_ARG(row->name), row->module ? " in " : "",
		      profile_module_name(view->profile, row->module));
}

static void remark_on_others(struct strbuf *note, const struct cost_table *table)
{
	strbuf_printf(note, "%zu functions match; showing the costliest, ", table->rows.len);
	for (size_t i = 0; i < table->rows.len && i <= OTHERS_NAMED; i++) {
		strbuf_add(note, i == 0 ? STR("") : i == 1 ? STR("; next come ") : STR(", "));
		add_candidate(note, table->view, &table->rows.data[i]);
	}
}

struct error *find_function(const struct view *view, const char *name, struct strbuf *note, uint32_t *symbol)
{
	AUTO(free) bool *matches = xcalloc(view->symbols.len, sizeof *matches);
	bool found = match_exactly(view, str_from(name), matches);
	if (!found)
		TRY(match_functions(view, name, matches, &found));
	if (!found) {
		add_no_match(note, view, name);
		return error_new("%s", strbuf_cstr(note));
	}
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, BY_FUNCTION, false);
	size_t kept = 0;
	vec_foreach (row, &table.rows)
		if (matches[row->symbol])
			table.rows.data[kept++] = *row;
	table.rows.len = kept;
	if (!kept)
		return error_new("'%s' is in the profile, but not under this metric and these filters", name);
	cost_table_sort(&table, ORDER_TOTAL);
	*symbol = table.rows.data[0].symbol;
	if (kept > 1)
		remark_on_others(note, &table);
	return NULL;
}
