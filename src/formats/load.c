#include "formats/load.h"

#include <errno.h>
#include <sys/stat.h>

#include "formats/refusals.h"
#include "resolve/naming/rename.h"

/* A merged profile names its formats as "a+b". */
static void note_format(struct builder *builder, const struct format *format)
{
	struct profile *profile = builder->profile;
	struct str so_far = profile_str(profile, profile->format);
	for (struct str rest = so_far; rest.len;)
		if (str_equal(str_split(&rest, '+'), str_from(format->name)))
			return;
	AUTO(free) char *joined = xasprintf("%s%s%s", so_far.ptr, so_far.len ? "+" : "", format->name);
	profile->format = builder_string(builder, str_from(joined));
}

static struct error *read_as(const struct format *format, const struct source *source,
			     struct builder *builder)
{
	const struct profile *profile = builder->profile;
	size_t first_sample = profile->samples.len, entries_before = first_sample + profile->calls.len;
	note_format(builder, format);
	AUTO(error_destroy) struct error *err = format->read(source, builder);
	struct error *stream_error = source->input ? input_take_error(source->input) : NULL;
	bool gave_nothing = err || profile->samples.len + profile->calls.len == entries_before;
	if (stream_error && (gave_nothing || stream_error->errnum == EFBIG))
		return stream_error;
	builder_warn_unfinished(builder, stream_error, "showing what came before");
	depth_limit_warn(builder, first_sample, format->depth_limit, source->path);
	return err ? TAKE(err) : error_wrap(TAKE(builder->error), "%s", source->path);
}

/* Such a text would pass for one long line. JSON does not care. */
static bool has_bare_cr_lines(struct str head)
{
	struct str text = str_trim(head), second = str_trim(str_skip(text, 1));
	bool is_json = str_starts_with(text, STR("{")) ||
		       (str_starts_with(text, STR("[")) && str_starts_with(second, STR("{")));
	return !is_json && !str_find_char(text, '\n') && !str_find_char(text, '\0') &&
	       str_find_char(text, '\r');
}

static struct error *explain_unknown(const char *name, struct str head)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	if (has_bare_cr_lines(head))
		return error_new("%s: its lines end in CR alone; convert it with: tr '\\r' '\\n'", name);
	if (!str_trim(head).len)
		return error_new("%s: the file is empty", name);
	for (const struct format *const *format = formats; *format; format++)
		if ((*format)->read)
			strbuf_join(&text, ", ", "%s", (*format)->name);
	return error_new("%s: unknown format; Cairn reads: %s", name, strbuf_cstr(&text));
}

static const struct format *recognize(struct str head)
{
	const struct format *best = NULL;
	enum fit best_fit = FIT_NONE;
	for (const struct format *const *format = formats; *format && best_fit != FIT_CERTAIN; format++) {
		enum fit fit = (*format)->sniff ? (*format)->sniff(head) : FIT_NONE;
		if (fit > best_fit) {
			best = *format;
			best_fit = fit;
		}
	}
	return best;
}

struct error *load_input(struct input *input, const struct read_options *options, struct builder *builder)
{
	const struct str byte_order_mark = STR("\xef\xbb\xbf");
	input_set_progress(input, options->progress);
	if (str_starts_with(input_peek(input, byte_order_mark.len), byte_order_mark))
		input_skip(input, byte_order_mark.len);
	struct str head = str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES);
	TRY(refuse_known_file(input_name(input), head));
	const struct format *format = head.len ? recognize(head) : NULL;
	if (format && (format->is_binary || !has_bare_cr_lines(head)))
		return read_as(format, &(struct source){input_name(input), input, .options = options},
			       builder);
	TRY(input_take_error(input));
	return explain_unknown(input_name(input), head);
}

/* CTF takes any folder that nothing else does. */
static const struct format *recognize_folder(const char *path)
{
	const struct format *best = formats[0];
	enum fit best_fit = FIT_NONE;
	for (const struct format *const *format = formats; *format; format++) {
		enum fit fit = (*format)->sniff_folder ? (*format)->sniff_folder(path) : FIT_NONE;
		if (fit > best_fit) {
			best = *format;
			best_fit = fit;
		}
	}
	return best;
}

static struct error *load_path(const char *path, const struct read_options *options, struct builder *builder)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;
	if (exists && S_ISREG(status.st_mode) && llabs(status.st_mtim.tv_sec) < MAX_TIME / 1000000000)
		builder->profile->input_time = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
	if (exists && S_ISDIR(status.st_mode))
		return refuse_known_folder(path)
			       ?: read_as(recognize_folder(path), &(struct source){path, .options = options},
					  builder);
	AUTO(input_destroy) struct input *input = NULL;
	TRY(input_open(path, &input));
	return load_input(input, options, builder);
}

bool load_recognizes(const char *path)
{
	struct stat status;
	if (stat(path, &status) < 0)
		return strcmp(path, "-") == 0;
	if (S_ISDIR(status.st_mode))
		return recognize_folder(path)->sniff_folder(path) > FIT_POSSIBLE;
	if (!S_ISREG(status.st_mode))
		return true;
	AUTO(input_destroy) struct input *input = NULL;
	error_destroy(input_open(path, &input));
	struct str head = input ? str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES) : STR("");
	const struct format *format = head.len ? recognize(head) : NULL;
	return format && format->sniff(head) > FIT_POSSIBLE;
}

struct error *load_profile(const char *const *paths, size_t count, const struct read_options *options,
			   struct profile **result)
{
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	for (size_t i = 0; i < count; i++)
		TRY(load_path(paths[i], options, &builder));
	rename_frames(&builder, &options->paths, options->progress, options->addresses);
	return error_wrap(builder_finish(&builder, result), "%s",
			  count == 1 ? paths[0] : "the merged profile");
}
