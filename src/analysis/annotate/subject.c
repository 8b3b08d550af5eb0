#include "analysis/annotate/subject.h"

#include "analysis/tables/find_function.h"

static struct error *choose_hottest(const struct view *view, uint32_t *symbol)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, BY_FUNCTION, false);
	cost_table_sort(&table, ORDER_SELF);
	vec_foreach (row, &table.rows) {
		*symbol = row->symbol;
		if (row->kind != FRAME_MARKER && row->symbol)
			return NULL;
	}
	return error_new("there is no function to annotate under this metric and these filters");
}

static bool is_function_name(const struct view *view, struct str name)
{
	vec_foreach (symbol, &view->symbols)
		if (str_equal(symbol->name, name) || str_equal(symbol->bare_name, name))
			return true;
	return false;
}

static bool ends_in_path(struct str path, struct str end)
{
	return end.len && str_strip_suffix(&path, end) &&
	       (!path.len || str_ends_with(path, STR("/")) || end.ptr[0] == '/');
}

/* The profile's path may be longer than the user's, or relative to where the program was built. */
static bool names_file(struct str name, const char *real_name, struct str path)
{
	str_strip_prefix(&name, STR("./"));
	str_strip_prefix(&path, STR("./"));
	return ends_in_path(path, name) || ends_in_path(str_from(real_name), path);
}

/* The costliest of those that match, or 0. */
static uint32_t find_file(const struct view *view, const char *name, struct strbuf *note)
{
	AUTO(free) char *real_name = realpath(name, NULL);
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, BY_FILE, false);
	cost_table_sort(&table, ORDER_TOTAL);
	uint32_t found = 0;
	vec_foreach (row, &table.rows) {
		if (!names_file(str_from(name), real_name, profile_str(view->profile, row->file)))
			continue;
		if (found && !note->len)
			strbuf_printf(note, "several files match; showing the costliest, and next comes %s",
				      profile_string(view->profile, row->file));
		found = found ?: row->file;
	}
	return found;
}

struct error *annotation_choose(const struct view *view, const char *name, struct strbuf *note,
				struct annotation_options *options)
{
	if (!name)
		return choose_hottest(view, &options->symbol);
	options->file = is_function_name(view, str_from(name)) ? 0 : find_file(view, name, note);
	return options->file ? NULL : find_function(view, name, note, &options->symbol);
}
