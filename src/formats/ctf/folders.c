#include "formats/ctf/folders.h"

#include <fts.h>
#include <sys/param.h>

#include "base/cursor.h"
#include "formats/ctf/reader.h"

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static struct error *find_traces(const char *root, struct strset *folders)
{
	AUTO(free) char *start = xstrdup(root);
	FTS *walk = fts_open((char *[]){start, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
			     compare_entries);
	if (!walk)
		return error_errno("%s", root);
	struct error *err = NULL;
	for (const FTSENT *entry; !err && (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_DNR && entry->fts_level == FTS_ROOTLEVEL)
			err = error_new("%s: %s", entry->fts_path, strerror(entry->fts_errno));
		else if ((entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
			 strcmp(entry->fts_name, "metadata") == 0)
			strset_add(folders, path_folder(entry->fts_path));
	}
	fts_close(walk);
	return err;
}

/* libbabeltrace2 2.0 waits for ever for the rest of a metadata packet that is cut short. */
static struct error *check_packets(struct input *input)
{
	const size_t bytes_before_sizes = 24;
	struct str bytes;
	TRY(input_peek_all(input, &bytes));
	struct cursor rest = cursor_over(input_name(input), bytes, 0);
	rest.swap = str_starts_with(bytes, BIG_ENDIAN_METADATA) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	while (rest.left) {
		struct cursor header = rest;
		cursor_skip(&header, bytes_before_sizes);
		uint32_t content_size = cursor_u32(&header) / 8, packet_size = cursor_u32(&header) / 8;
		if (content_size < METADATA_HEADER_BYTES || content_size > packet_size ||
		    content_size > rest.left)
			return error_new("%s+0x%zx: this packet of the metadata is cut short or damaged",
					 rest.name, bytes.len - rest.left);
		cursor_skip(&rest, MIN(packet_size, rest.left));
	}
	return NULL;
}

static struct error *read_style(const char *folder, enum metadata_style *style)
{
	AUTO(free) char *path = xasprintf("%s/metadata", folder);
	AUTO(input_destroy) struct input *input = NULL;
	TRY(input_open(path, &input));
	enum metadata_style found = metadata_style(str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES));
	if (found == METADATA_PACKETS)
		TRY(check_packets(input));
	*style = found;
	return NULL;
}

/* An LTTng session's kernel trace is large, has no calls, and its losses say nothing about the program's. */
static bool is_beside_the_point(const struct source *source, const struct strset *folders, struct str folder)
{
	return folders->items.len > 1 && !source->options->trace.entry_event &&
	       str_equal(str_basename(folder), STR("kernel"));
}

static struct error *read_alone(const struct source *source, const char *folder, enum metadata_style style,
				struct builder *builder)
{
	struct error *err = ctf_read(folder, &(name_vec){&folder, 1, 1}, source->options, builder);
	if (!err || style != METADATA_JSON || !strstr(err->message, "libbabeltrace2 failed"))
		return err;
	struct error *explained = error_new(
		"%s\nThis trace is in CTF 2, which libbabeltrace2 reads from version 2.1 on", err->message);
	error_destroy(err);
	return explained;
}

/* How the traces below one folder fared. */
struct outcome {
	VEC(struct error *) failures;
	size_t successes;
};

static void note(struct outcome *outcome, struct error *err)
{
	if (err)
		vec_push(&outcome->failures, err);
	else
		outcome->successes++;
}

/* Where some traces could be read, the others are warnings. */
static struct error *conclude(struct outcome *outcome, const char *path, struct builder *builder)
{
	struct error *err = NULL;
	vec_foreach (failure, &outcome->failures) {
		if (err || outcome->successes)
			builder_warn(builder, "left out %s", (*failure)->message);
		else
			err = TAKE(*failure);
		error_destroy(*failure);
	}
	vec_deinit(&outcome->failures);
	if (err || outcome->successes)
		return err;
	return error_new("%s: this is a folder without .cairn files, and it holds no CTF trace: no file in "
			 "or below it is CTF's 'metadata'",
			 path);
}

/*
 * LTTng, the one tracer that wraps its metadata in packets, spreads a session over folders by user, process
 * and rotation, so those are read as one. Any other folder is a run of its own, with its own ids and clock.
 */
static struct error *read_traces(const struct source *source, const struct strset *folders,
				 struct builder *builder)
{
	AUTO_VEC name_vec session = {0};
	struct outcome outcome = {0};
	vec_foreach (folder, &folders->items) {
		enum metadata_style style = NOT_METADATA;
		struct error *err = read_style(folder->ptr, &style);
		if (err)
			note(&outcome, err);
		if (style == NOT_METADATA || is_beside_the_point(source, folders, *folder))
			continue;
		if (style == METADATA_PACKETS)
			vec_push(&session, folder->ptr);
		else
			note(&outcome, read_alone(source, folder->ptr, style, builder));
	}
	if (session.len)
		note(&outcome, ctf_read(source->path, &session, source->options, builder));
	return conclude(&outcome, source->path, builder);
}

struct error *ctf_read_folders(const struct source *source, struct builder *builder)
{
	SCOPED(strset_deinit) struct strset folders = {0};
	if (!source->input)
		TRY(find_traces(source->path, &folders));
	else if (str_equal(str_basename(str_from(source->path)), STR("metadata")))
		strset_add(&folders, path_folder(source->path));
	else
		return error_new("%s: this is only the metadata of a CTF trace; name the trace's folder",
				 source->path);
	return read_traces(source, &folders, builder);
}
