#include "analysis/annotate/source_file.h"

#include <sys/stat.h>

#include "analysis/annotate/source_age.h"
#include "base/bounds.h"
#include "base/strbuf.h"

struct error *source_paths_check(const struct source_paths *paths)
{
	vec_foreach (map, &paths->maps)
		if (!strchr(*map, '='))
			return error_usage("--source-map '%s' is not of the form OLD=NEW", *map);
	return NULL;
}

/* Leaves FOLDER/REST in `path`, and says whether a regular file is there. */
static bool try_path(struct strbuf *path, struct str folder, struct str rest, struct stat *status)
{
	path->len = 0;
	strbuf_add(path, folder);
	if (folder.len && rest.len && !str_ends_with(folder, STR("/")) && rest.ptr[0] != '/')
		strbuf_add_char(path, '/');
	strbuf_add(path, rest);
	return stat(strbuf_cstr(path), status) == 0 && S_ISREG(status->st_mode);
}

static bool locate(struct str recorded, const struct source_paths *paths, struct strbuf *path,
		   struct stat *status)
{
	vec_foreach (map, &paths->maps) {
		struct str replacement = str_from(*map), rest = recorded;
		struct str old = str_split(&replacement, '=');
		if (str_strip_prefix(&rest, old) && try_path(path, replacement, rest, status))
			return true;
	}
	vec_foreach (dir, &paths->dirs)
		for (struct str rest = recorded; rest.len; str_split(&rest, '/'))
			if (try_path(path, str_from(*dir), rest, status))
				return true;
	/* A bare "-" would be opened as standard input. */
	return try_path(path, str_equal(recorded, STR("-")) ? STR(".") : STR(""), recorded, status);
}

struct error *source_file_init(struct source_file *source, const struct profile *profile, uint32_t file,
			       const struct source_paths *paths)
{
	*source = (struct source_file){0};
	SCOPED(strbuf_deinit) struct strbuf path = {0};
	struct stat status;
	if (!locate(profile_str(profile, file), paths, &path, &status))
		return error_new("the source file %s is missing", profile_string(profile, file));
	source->path = strbuf_take(&path);
	if ((uint64_t)status.st_size > MAX_SOURCE_BYTES)
		return error_new("%s is too large to be a source file", source->path);
	source->staleness = source_staleness(profile, file, source->path, &status);
	TRY(input_open(source->path, &source->input));
	struct str rest;
	TRY(input_peek_all(source->input, &rest));
	str_strip_prefix(&rest, STR("\xef\xbb\xbf"));
	while (rest.len) {
		struct str line = str_split(&rest, '\n');
		str_strip_suffix(&line, STR("\r"));
		vec_push(&source->lines, line);
	}
	return NULL;
}

void source_file_deinit(struct source_file *source)
{
	free(source->path);
	free(source->staleness);
	input_destroy(source->input);
	vec_deinit(&source->lines);
}
