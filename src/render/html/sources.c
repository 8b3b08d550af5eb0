#include "render/html/sources.h"

#include "analysis/tables/cost_table.h"
#include "base/bounds.h"

#define LEAST_HOT_PERCENT 0.1

static struct error *take_room(const struct source_file *source, uint64_t *room)
{
	uint64_t size = 0;
	vec_foreach (line, &source->lines)
		size += line->len + 1;
	if (size > *room)
		return error_new("the page has no room left for %s", source->path);
	*room -= size;
	return NULL;
}

static void write_file(struct json_writer *json, const struct profile *profile, const struct cost_row *row,
		       const struct source_paths *paths, uint64_t *room)
{
	SCOPED(source_file_deinit) struct source_file source;
	AUTO(error_destroy)
	struct error *error = source_file_init(&source, profile, row->file, paths);
	if (!error)
		error = take_room(&source, room);
	const char *caution = source.staleness ? source.staleness : "";
	json_begin_object(json, NULL);
	json_str(json, "file", profile_str(profile, row->file));
	json_string(json, "caution", error ? error->message : caution);
	json_begin_array(json, "lines");
	for (size_t i = 0; !error && i < source.lines.len; i++)
		json_str(json, NULL, source.lines.data[i]);
	json_end_array(json);
	json_end_object(json);
}

void sources_write(struct json_writer *json, const struct view *view, const struct source_paths *paths)
{
	SCOPED(cost_table_deinit) struct cost_table files;
	cost_table_init(&files, view, BY_FILE, false);
	cost_table_sort(&files, ORDER_SELF);
	uint64_t room = MAX_EMBEDDED_SOURCE_BYTES;
	vec_foreach (row, &files.rows)
		if (row->file && cost_percent(row->total, view->total) >= LEAST_HOT_PERCENT)
			write_file(json, view->profile, row, paths, &room);
}
