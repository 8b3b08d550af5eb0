#include "cli/rotation/retention.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "formats/cairn/folder.h"
#include "formats/cairn/layout.h"

/* Others may remove files too. */
#define LIST_LIFETIME_NS (600 * NS_PER_SECOND)

enum { DECIMALS = 3, THOUSAND = 1000 };

/* A number with a unit among `letters`, whose worths are in `units`. */
static bool parse_amount(struct str text, const char *letters, const int64_t *units, int64_t *amount)
{
	const char *letter = text.len ? strchr(letters, text.ptr[text.len - 1]) : NULL;
	int64_t thousandths;
	if (!letter || !str_to_fixed(str_head(text, text.len - 1), DECIMALS, &thousandths))
		return false;
	cost_t exact = (cost_t)thousandths * units[letter - letters] / THOUSAND;
	*amount = (int64_t)exact;
	return exact > 0 && exact <= MAX_TIME;
}

struct error *keep_limits_parse(const name_vec *texts, struct keep_limits *limits)
{
	static const int64_t ages[] = {NS_PER_SECOND, NS_PER_SECOND * 60, NS_PER_SECOND * 3600,
				       NS_PER_SECOND * 86400, NS_PER_SECOND * 86400 * 7};
	static const int64_t sizes[] = {1 << 10, 1 << 10, 1 << 20, 1 << 30, INT64_C(1) << 40};
	vec_foreach (text, texts) {
		struct str size = str_from(*text);
		if (!str_strip_suffix(&size, STR("iB")))
			str_strip_suffix(&size, STR("B"));
		int64_t amount;
		if (parse_amount(str_from(*text), "smhdw", ages, &amount))
			limits->age_ns = amount;
		else if (parse_amount(size, "kKMGT", sizes, &amount))
			limits->bytes = (uint64_t)amount;
		else
			return error_usage("--keep takes an age such as 90s, 15m, 12h or 7d, or a size such "
					   "as 500M or 2G, "
					   "not '%s'",
					   *text);
	}
	return NULL;
}

void retention_deinit(struct retention *retention)
{
	vec_deinit(&retention->parts);
}

void retention_add(struct retention *retention, struct kept_part part)
{
	if (!retention->limits.age_ns && !retention->limits.bytes)
		return;
	vec_push(&retention->parts, part);
	retention->bytes += part.bytes;
}

static struct error *list_parts(struct retention *retention, int64_t current)
{
	SCOPED(folder_deinit) struct folder folder;
	TRY(folder_init(&folder, retention->folder));
	folder_sort(&folder);
	retention->parts.len = retention->bytes = 0;
	retention->listed_at = monotonic_ns();
	vec_foreach (file, &folder.files) {
		AUTO(free) char *path = folder_file_path(&folder, file);
		struct stat status;
		if (!file->start || file->start == current || lstat(path, &status) < 0 ||
		    !S_ISREG(status.st_mode))
			continue;
		/* A copy has a later time of modification. */
		int64_t end = file < &vec_last(&folder.files) ? file[1].start : INT64_MAX;
		cost_t modified = (cost_t)status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
		retention_add(retention, (struct kept_part){file->start, (int64_t)MAX(MIN(end, modified), 0),
							    (uint64_t)status.st_size});
	}
	return NULL;
}

static bool starts_as_cairn_file(const char *path)
{
	AUTO(close) int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char head[8];
	return read(fd, head, sizeof head) == sizeof head &&
	       str_equal((struct str){head, sizeof head}, CAIRN_MAGIC);
}

struct error *retention_apply(struct retention *retention, struct kept_part current, start_vec *removed)
{
	const struct keep_limits *limits = &retention->limits;
	if (!limits->age_ns && !limits->bytes)
		return NULL;
	if (!retention->listed_at || monotonic_ns() - retention->listed_at > LIST_LIFETIME_NS)
		TRY(list_parts(retention, current.start));
	int64_t oldest_end = limits->age_ns ? clock_ns(CLOCK_REALTIME) - limits->age_ns : INT64_MIN;
	struct error *err = NULL;
	size_t gone = 0;
	for (; gone < retention->parts.len; gone++) {
		const struct kept_part *part = &retention->parts.data[gone];
		if (part->end >= oldest_end &&
		    (!limits->bytes || retention->bytes + current.bytes <= limits->bytes))
			break;
		retention->bytes -= part->bytes;
		AUTO(free) char *path = xasprintf("%s/%s", retention->folder, part_name(part->start).text);
		if (!starts_as_cairn_file(path))
			continue;
		if (unlink(path) == 0)
			vec_push(removed, part->start);
		else if (!err && errno != ENOENT)
			err = error_errno("cannot remove %s", path);
	}
	retention->parts.len -= gone;
	if (gone)
		memmove(retention->parts.data, retention->parts.data + gone,
			retention->parts.len * sizeof(struct kept_part));
	return err;
}
