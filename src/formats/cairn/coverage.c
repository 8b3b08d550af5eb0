#include "formats/cairn/coverage.h"

#include <fnmatch.h>
#include <sys/param.h>

#include "base/date.h"
#include "base/map.h"
#include "base/strbuf.h"

void coverage_deinit(struct coverage *coverage)
{
	vec_deinit(&coverage->files_of_metric);
}

void coverage_add_file(struct coverage *coverage, const id_vec *metrics)
{
	id_vec *files = &coverage->files_of_metric;
	coverage->files += metrics->len > 0;
	vec_foreach (metric, metrics) {
		vec_resize(files, MAX(files->len, *metric + 1), 0);
		files->data[*metric]++;
	}
}

static const char *metric_name(const struct profile *profile, uint32_t metric)
{
	return profile_string(profile, profile->metrics.data[metric].name);
}

/* A tracepoint that a wildcard matched is listed only once it has fired, but was recorded all along. */
static bool is_partial(const struct coverage *coverage, const struct profile *profile, uint32_t metric)
{
	const id_vec *files = &coverage->files_of_metric;
	if (!files->data[metric] || files->data[metric] >= coverage->files)
		return false;
	for (uint32_t other = 0; other < files->len; other++)
		if (files->data[other] >= coverage->files && strpbrk(metric_name(profile, other), "*?[") &&
		    fnmatch(metric_name(profile, other), metric_name(profile, metric), 0) == 0)
			return false;
	return true;
}

static void prefer_widest(const id_vec *files, struct profile *profile)
{
	uint32_t widest = 0;
	for (uint32_t i = 1; i < files->len; i++)
		if (files->data[i] > files->data[widest] ||
		    (files->data[i] == files->data[widest] &&
		     profile->metrics.data[i].name == profile->preferred_metric))
			widest = i;
	profile->preferred_metric = profile->metrics.data[widest].name;
}

static void warn_of_partial_metrics(const struct coverage *coverage, struct builder *builder)
{
	enum { MOST_NAMED = 8 };
	const id_vec *files = &coverage->files_of_metric;
	SCOPED(strbuf_deinit) struct strbuf names = {0};
	uint32_t partial = 0;
	for (uint32_t i = 0; i < files->len; i++)
		if (is_partial(coverage, builder->profile, i) && ++partial <= MOST_NAMED)
			strbuf_join(&names, ", ", "%s (%u)", metric_name(builder->profile, i),
				    files->data[i]);
	if (!partial)
		return;
	builder_warn(builder, "the files were not all recorded alike: only some of the %u have %s%s",
		     coverage->files, strbuf_cstr(&names), partial > MOST_NAMED ? ", and more" : "");
	prefer_widest(files, builder->profile);
}

/* No two recordings start in the same nanosecond. */
static void warn_of_copies(struct builder *builder)
{
	const struct profile *profile = builder->profile;
	SCOPED(map_deinit) struct map starts = {0};
	vec_foreach (interval, &profile->recorded) {
		size_t known = starts.entries.len;
		int64_t start;
		if (map_number(&starts, (uint64_t)interval->start) == known ||
		    __builtin_add_overflow(profile->wall_zero, interval->start, &start))
			continue;
		builder_warn(
			builder,
			"two files hold what was recorded from %s, so it counts twice; move the copy out "
			"of the folder",
			date_text(start, 3).text);
		return;
	}
}

void coverage_apply(const struct coverage *coverage, struct builder *builder)
{
	warn_of_partial_metrics(coverage, builder);
	warn_of_copies(builder);
}
