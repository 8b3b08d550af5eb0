#include "analysis/view/namesakes.h"

#include "profile/names.h"

enum { MOST_FOLDERS_SHOWN = 32 };

static struct str clean_path(struct str path, struct arena *arena)
{
	if (!str_find(path, STR("./")))
		return path;
	SCOPED(strbuf_deinit) struct strbuf clean = {0};
	bool is_absolute = str_starts_with(path, STR("/"));
	while (path.len) {
		struct str part = str_split(&path, '/');
		const char *last = str_find_last_char(strbuf_str(&clean), '/');
		if (str_equal(part, STR("..")))
			clean.len = last ? (size_t)(last - clean.data) : 0;
		else if (part.len && !str_equal(part, STR(".")))
			strbuf_printf(&clean, "%s%.*s", clean.len || is_absolute ? "/" : "", STR_ARG(part));
	}
	return (struct str){arena_copy(arena, strbuf_str(&clean)), clean.len};
}

struct namesake namesake_of(struct view *view, uint32_t id)
{
	const struct function *function = &view->profile->functions.data[id];
	struct tier_name tier;
	if (view->merges_tiers[id] && tier_name_parse(profile_str(view->profile, function->name), &tier))
		return (struct namesake){tier.file, tier.line, 0, STR("")};
	return (struct namesake){clean_path(profile_str(view->profile, function->file), &view->names),
				 function->line, function->column, STR("")};
}

static struct str with_folders(struct str path, size_t folders)
{
	struct str rest = path;
	for (const char *slash; (slash = str_find_last_char(rest, '/')); folders--) {
		if (!folders)
			return str_between(slash + 1, str_end(path));
		rest = str_between(rest.ptr, slash);
	}
	return path;
}

static void add_place(struct strbuf *out, const struct namesake *namesake, size_t folders, bool with_column)
{
	strbuf_add(out, with_folders(namesake->file, folders));
	if (namesake->line)
		strbuf_printf(out, ":%u", namesake->line);
	if (with_column)
		strbuf_printf(out, ":%u", namesake->column);
}

static size_t count_places(const namesake_vec *namesakes, size_t folders, bool with_column)
{
	SCOPED(strset_deinit) struct strset places = {0};
	SCOPED(strbuf_deinit) struct strbuf place = {0};
	vec_foreach (namesake, namesakes) {
		place.len = 0;
		add_place(&place, namesake, folders, with_column);
		strset_add(&places, strbuf_str(&place));
	}
	return places.items.len;
}

void label_namesakes(namesake_vec *namesakes, struct str name, struct arena *arena)
{
	size_t distinct = count_places(namesakes, MOST_FOLDERS_SHOWN, true), folders = 0;
	bool with_column = count_places(namesakes, MOST_FOLDERS_SHOWN, false) < distinct;
	while (count_places(namesakes, folders, with_column) < distinct)
		folders++;
	SCOPED(strbuf_deinit) struct strbuf label = {0};
	vec_foreach (namesake, namesakes) {
		namesake->label = name;
		if (namesakes->len == 1 || !namesake->file.len)
			continue;
		label.len = 0;
		strbuf_printf(&label, "%.*s (", STR_ARG(name));
		add_place(&label, namesake, folders, with_column);
		strbuf_add_char(&label, ')');
		namesake->label = (struct str){arena_copy(arena, strbuf_str(&label)), label.len};
	}
}
