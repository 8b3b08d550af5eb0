#include "formats/cairn/folder.h"

#include <dirent.h>
#include <errno.h>

#include "analysis/view/time_range.h"
#include "base/clock.h"
#include "formats/cairn/coverage.h"
#include "formats/cairn/layout.h"
#include "formats/cairn/reader.h"

#define PART_PATTERN "0000-00-00T00-00-00.000Z.cairn"

enum { MOST_FAILURES_NAMED = 3, FIRST_YEAR = 1970, LAST_YEAR = 2200 };

struct date_text part_name(int64_t start)
{
	time_t seconds = start / NS_PER_SECOND;
	struct tm fields;
	struct date_text name;
	size_t length = strftime(name.text, sizeof name.text, "%FT%H-%M-%S", gmtime_r(&seconds, &fields));
	snprintf(name.text + length, sizeof name.text - length, ".%03dZ.cairn",
		 (int)(start % NS_PER_SECOND / NS_PER_MS));
	return name;
}

/* A week has ten thousand names, and strptime() would take longer than reading the parts that are wanted. */
int64_t part_start(struct str name)
{
	enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, MILLISECOND, FIELD_COUNT };
	int numbers[FIELD_COUNT] = {0}, *number = numbers;
	if (name.len != strlen(PART_PATTERN))
		return 0;
	for (size_t i = 0; i < name.len; i++) {
		if (PART_PATTERN[i] == '0' ? !char_is_digit(name.ptr[i]) : PART_PATTERN[i] != name.ptr[i])
			return 0;
		if (PART_PATTERN[i] == '0')
			*number = *number * 10 + name.ptr[i] - '0';
		else if (number < &numbers[MILLISECOND])
			number++;
	}
	if (numbers[YEAR] < FIRST_YEAR || numbers[YEAR] > LAST_YEAR)
		return 0;
	struct tm day = {
		.tm_year = numbers[YEAR] - 1900, .tm_mon = numbers[MONTH] - 1, .tm_mday = numbers[DAY]};
	int64_t seconds = timegm(&day) + (numbers[HOUR] * 60L + numbers[MINUTE]) * 60 + numbers[SECOND];
	return seconds * NS_PER_SECOND + numbers[MILLISECOND] * NS_PER_MS;
}

static const struct dirent *next_file(DIR *listing)
{
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (entry->d_name[0] != '.' && str_ends_with(str_from(entry->d_name), STR(".cairn")) &&
		    entry->d_type != DT_DIR && entry->d_type != DT_FIFO)
			return entry;
	return NULL;
}

enum fit folder_sniff(const char *path)
{
	DIR *listing = opendir(path);
	if (!listing)
		return FIT_NONE;
	bool has_file = next_file(listing);
	closedir(listing);
	return has_file ? FIT_LIKELY : FIT_NONE;
}

struct error *folder_init(struct folder *folder, const char *path)
{
	*folder = (struct folder){.path = path};
	DIR *listing = opendir(path);
	if (!listing)
		return error_errno("%s", path);
	for (const struct dirent *entry; (entry = next_file(listing));) {
		struct str name = str_from(entry->d_name);
		vec_push(&folder->files,
			 (struct folder_file){arena_copy(&folder->names, name), part_start(name)});
	}
	closedir(listing);
	return NULL;
}

void folder_deinit(struct folder *folder)
{
	vec_deinit(&folder->files);
	arena_deinit(&folder->names);
}

static int oldest_first(const void *left, const void *right, void *context)
{
	(void)context;
	const struct folder_file *a = left, *b = right;
	return a->start != b->start ? COMPARE(a->start, b->start) : strcmp(a->name, b->name);
}

void folder_sort(struct folder *folder)
{
	vec_sort(&folder->files, oldest_first, NULL);
}

char *folder_file_path(const struct folder *folder, const struct folder_file *file)
{
	return xasprintf("%s%s%s", folder->path, str_ends_with(str_from(folder->path), STR("/")) ? "" : "/",
			 file->name);
}

static struct error *read_file(const struct folder *folder, const struct folder_file *file, bool is_newest,
			       const struct read_options *options, struct builder *builder, id_vec *metrics)
{
	AUTO(free) char *path = folder_file_path(folder, file);
	AUTO(input_destroy) struct input *input = NULL;
	TRY(input_open(path, &input));
	if (!str_starts_with(input_peek(input, CAIRN_MAGIC.len), CAIRN_MAGIC))
		return error_new("%s is not a .cairn file", path);
	return cairn_read(&(struct source){path, input, options, is_newest}, builder, metrics);
}

/* The first and last moment of a part's samples, on the wall clock. False if it has none. */
static bool read_times(const struct folder *folder, const struct folder_file *part, struct interval *times)
{
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	error_destroy(read_file(folder, part, true, &(struct read_options){0}, &builder, NULL));
	int64_t zero = builder.profile->wall_zero;
	return zero > 0 && zero <= MAX_TIME &&
	       profile_time_span(builder.profile, &times->start, &times->end) &&
	       !__builtin_add_overflow(times->start, zero, &times->start) &&
	       !__builtin_add_overflow(times->end, zero, &times->end) && times->start > 0;
}

/* Those of the first part that has samples, going from the one at `start` by `step` in a sorted folder; or
 * else its start. */
static struct interval find_samples(const struct folder *folder, int64_t start, int step)
{
	enum { MOST_EMPTY_PARTS = 100 };
	struct interval times;
	size_t at = PARTITION_POINT(i, folder->files.len, folder->files.data[i].start < start);
	for (int tries = 0; tries < MOST_EMPTY_PARTS && at < folder->files.len; tries++, at += (size_t)step)
		if (folder->files.data[at].start && read_times(folder, &folder->files.data[at], &times))
			return times;
	return (struct interval){start, start};
}

/* The starts of the parts at either end; 0 if there are none. */
static struct interval find_ends(const struct folder *folder)
{
	struct interval ends = {0};
	vec_foreach (file, &folder->files) {
		if (file->start && (!ends.start || file->start < ends.start))
			ends.start = file->start;
		ends.end = MAX(ends.end, file->start);
	}
	return ends;
}

/* Both on the wall clock. The names are enough for clock times; offsets count from the very first sample. */
static struct error *find_range(struct folder *folder, struct interval named, const char *text,
				struct interval *whole, struct interval *wanted)
{
	struct time_span span = {.last = named.end - named.start, .wall_zero = named.start};
	struct time_range range = {0};
	error_destroy(time_range_parse(text, &span, &range));
	bool needs_end = strchr(text, '%') || range.to < 0 || range.from > span.last;
	if (!range.by_clock || needs_end) {
		folder_sort(folder);
		span.first = find_samples(folder, named.start, 1).start - span.wall_zero;
	}
	if (needs_end)
		span.last = find_samples(folder, named.end, -1).end - span.wall_zero;
	span.last = MAX(span.first, span.last);
	TRY(time_range_parse(text, &span, &range));
	*whole = (struct interval){span.wall_zero + span.first, span.wall_zero + span.last};
	*wanted = (struct interval){span.wall_zero + MAX(MIN(range.from, MAX_TIME), -MAX_TIME),
				    (int64_t)MIN((cost_t)span.wall_zero + range.to, INT64_MAX)};
	return NULL;
}

/* One part is kept even if none reaches into the range, for the view to say so. A name is up to a millisecond
 * early. */
static void keep_parts_in(struct folder *folder, struct interval wanted)
{
	int64_t first = find_ends(folder).start;
	vec_foreach (file, &folder->files)
		if (file->start + NS_PER_MS <= wanted.start)
			first = MAX(first, file->start);
	size_t kept = 0;
	vec_foreach (file, &folder->files)
		if (!file->start || file->start == first ||
		    (file->start > first && file->start <= wanted.end))
			folder->files.data[kept++] = *file;
	folder->files.len = kept;
}

static struct error *read_files(const struct folder *folder, int64_t newest,
				const struct read_options *options, struct builder *builder)
{
	size_t failures = 0;
	SCOPED(coverage_deinit) struct coverage coverage = {0};
	vec_foreach (file, &folder->files) {
		AUTO_VEC id_vec metrics = {0};
		bool is_newest = file->start && file->start == newest;
		AUTO(error_destroy)
		struct error *err = read_file(folder, file, is_newest, options, builder, &metrics);
		TRY(error_wrap(TAKE(builder->error), "%s", folder->path));
		coverage_add_file(&coverage, &metrics);
		if (err && ++failures == folder->files.len)
			return TAKE(err);
		/* The recorder may have removed it just now. */
		if (err && err->errnum != ENOENT && failures <= MOST_FAILURES_NAMED)
			builder_warn_error(builder, TAKE(err), "it is left out");
		if (options->progress.report)
			options->progress.report(options->progress.context, folder->path,
						 (uint64_t)(file - folder->files.data), folder->files.len);
	}
	coverage_apply(&coverage, builder);
	if (failures > MOST_FAILURES_NAMED)
		builder_warn(builder, "%zu files in %s cannot be read", failures, folder->path);
	return NULL;
}

/* Each of a day's parts may say the same with figures of its own. The last warning may be the count of
 * failures. */
static void limit_warnings(struct builder *builder, size_t earlier)
{
	enum { MOST_WARNINGS = 12 };
	id_vec *warnings = &builder->profile->warnings;
	if (warnings->len - earlier <= MOST_WARNINGS + 1)
		return;
	size_t left_out = warnings->len - earlier - MOST_WARNINGS;
	warnings->data[earlier + MOST_WARNINGS - 1] = vec_last(warnings);
	warnings->len -= left_out;
	builder_warn(builder, "the files have %zu more warnings; 'cairn info' of a shorter --time shows them",
		     left_out);
}

static struct error *read_listed(struct folder *folder, const struct read_options *options,
				 struct builder *builder)
{
	struct interval ends = find_ends(folder), whole = {0}, wanted;
	if (options->time && ends.start) {
		TRY(find_range(folder, ends, options->time, &whole, &wanted));
		keep_parts_in(folder, wanted);
	}
	folder_sort(folder);
	struct profile *profile = builder->profile;
	size_t earlier_warnings = profile->warnings.len;
	TRY(read_files(folder, ends.end, options, builder));
	limit_warnings(builder, earlier_warnings);
	if (whole.end && profile->wall_zero > 0)
		profile->folder =
			(struct interval){whole.start - profile->wall_zero, whole.end - profile->wall_zero};
	return NULL;
}

struct error *folder_read(const char *path, const struct read_options *options, struct builder *builder)
{
	SCOPED(folder_deinit) struct folder folder;
	TRY(folder_init(&folder, path));
	return read_listed(&folder, options, builder);
}
