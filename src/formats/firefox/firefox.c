/*
 * The Firefox Profiler's "processed" format, as src/types/profile.ts of that project defines it. The
 * profiler upgrades files of older versions by itself, so this one need not follow its changes.
 */
#include <sys/param.h>

#include "base/clock.h"
#include "formats/export.h"
#include "formats/firefox/read.h"
#include "formats/firefox/tables.h"
#include "formats/format.h"

enum { GECKO_VERSION = 36, PROCESSED_VERSION = 70, MILLISECOND_DECIMALS = 6 };

/* By enum frame_kind. The grey one is the profiler's default. */
static const struct category {
	const char *name, *colour;
} categories[FRAME_KIND_COUNT] = {
	[FRAME_USER] = {"User", "yellow"},   [FRAME_KERNEL] = {"Kernel", "orange"},
	[FRAME_JIT] = {"JIT", "green"},	     [FRAME_MARKER] = {"Other", "grey"},
	[FRAME_SCRIPT] = {"Script", "blue"}, [FRAME_OTHER] = {"Unknown", "brown"},
};

struct writer {
	const struct view *view;
	struct json_writer json;
	struct timeline timeline;
	struct firefox_tables tables;
	bool weighs_time;
};

static void writer_deinit(struct writer *writer)
{
	json_writer_deinit(&writer->json);
	timeline_deinit(&writer->timeline);
	firefox_tables_deinit(&writer->tables);
}

static void write_milliseconds(struct json_writer *json, const char *key, cost_t nanoseconds)
{
	json_number(json, key, cost_text(nanoseconds, MILLISECOND_DECIMALS).digits);
}

/* The profiler draws each sample this wide. */
static cost_t sampling_interval(const struct writer *writer)
{
	const struct view *view = writer->view;
	if (!writer->weighs_time || !view->samples || !writer->timeline.duration)
		return NS_PER_MS;
	cost_t mean = view->total / view->samples;
	return MAX(view->decimals ? mean / FRACTION_SCALE : mean, 1);
}

static void write_category(struct json_writer *json, const struct category *category)
{
	json_begin_object(json, NULL);
	json_string(json, "name", category->name);
	json_string(json, "color", category->colour);
	json_begin_array(json, "subcategories");
	json_string(json, NULL, "Other");
	json_end_array(json);
	json_end_object(json);
}

static void write_empty_array(struct json_writer *json, const char *key)
{
	json_begin_array(json, key);
	json_end_array(json);
}

static void write_meta(struct writer *writer)
{
	const struct profile *profile = writer->view->profile;
	struct json_writer *json = &writer->json;
	json_begin_object(json, "meta");
	json_int(json, "version", GECKO_VERSION);
	json_int(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json_string(json, "product", profile->command ? profile_string(profile, profile->command) : EXPORTER);
	json_string(json, "importedFrom", EXPORTER " " CAIRN_VERSION);
	write_milliseconds(json, "interval", sampling_interval(writer));
	json_int(json, "startTime", 0);
	json_int(json, "processType", 0);
	json_int(json, "stackwalk", 1);
	json_bool(json, "symbolicated", true);
	json_bool(json, "symbolicationNotSupported", true);
	json_bool(json, "usesOnlyOneStackType", true);
	json_bool(json, "sourceCodeIsNotOnSearchfox", true);
	FIREFOX_COLUMN(json, "categories", kind, FRAME_KIND_COUNT, write_category(json, &categories[kind]));
	write_empty_array(json, "markerSchema");
	if (writer->timeline.tracks.len) {
		json_begin_array(json, "initialSelectedThreads");
		json_uint(json, NULL, writer->timeline.heaviest_track);
		json_end_array(json);
	}
	json_end_object(json);
}

/* Samples without times are laid out a millisecond apart. */
static cost_t moment_time(const struct track *track, size_t index)
{
	const struct moment *moments = track->moments.data;
	return moments[0].time == NO_TIME ? (cost_t)index * NS_PER_MS : moments[index].time;
}

static void write_samples(struct writer *writer, const struct track *track)
{
	struct json_writer *json = &writer->json;
	const struct moment *moments = track->moments.data;
	size_t length = track->moments.len;
	unsigned decimals = writer->view->decimals + (writer->weighs_time ? MILLISECOND_DECIMALS : 0);
	bool weighs_bytes = strcmp(writer->view->unit, "bytes") == 0;
	json_begin_object(json, "samples");
	json_uint(json, "length", length);
	json_string(json, "weightType",
		    writer->weighs_time ? "tracing-ms"
		    : weighs_bytes	? "bytes"
					: "samples");
	FIREFOX_COLUMN(json, "time", row, length, write_milliseconds(json, NULL, moment_time(track, row)));
	FIREFOX_COLUMN(json, "weight", row, length,
		       json_number(json, NULL, cost_text(moments[row].weight, decimals).digits));
	FIREFOX_COLUMN(json, "stack", row, length,
		       json_id_or_null(json, moments[row].stack == NO_ID
						     ? NO_ID
						     : writer->tables.row_of_stack[moments[row].stack]));
	json_end_object(json);
}

/* The profiler wants each thread's id to be unique, which a thread that changed its name would break. */
static void write_tid(struct json_writer *json, const struct track *track, int64_t tid, struct map *seen)
{
	size_t known = seen->entries.len;
	if (tid != NO_PID && map_number(seen, (uint64_t)tid) == known) {
		json_int(json, "tid", tid);
		return;
	}
	AUTO(free) char *unique = xasprintf("%s.%u", cost_text(MAX(tid, 0), 0).digits, track->thread);
	json_string(json, "tid", unique);
}

static void write_thread(struct writer *writer, const struct track *track, struct map *seen_tids)
{
	const struct profile *profile = writer->view->profile;
	const struct thread *thread = &profile->threads.data[track->thread];
	struct json_writer *json = &writer->json;
	size_t tids_before = seen_tids->entries.len;
	json_begin_object(json, NULL);
	json_string(json, "name", thread->name ? profile_string(profile, thread->name) : UNKNOWN_NAME);
	if (thread->process_name)
		json_str(json, "processName", profile_str(profile, thread->process_name));
	json_string(json, "pid", cost_text(MAX(thread->pid, 0), 0).digits);
	write_tid(json, track, thread->tid, seen_tids);
	/* Of several main threads in one process, the profiler would show only the last. */
	json_bool(json, "isMainThread", thread->tid == thread->pid && seen_tids->entries.len > tids_before);
	json_string(json, "processType", "default");
	json_int(json, "processStartupTime", 0);
	json_null(json, "processShutdownTime");
	json_int(json, "registerTime", 0);
	json_null(json, "unregisterTime");
	write_empty_array(json, "pausedRanges");
	firefox_write_empty_table(json, "markers", "data name startTime endTime phase category");
	write_samples(writer, track);
	json_end_object(json);
}

static struct error *write_firefox(const struct view *view, const struct write_options *options, FILE *out)
{
	(void)options;
	SCOPED(writer_deinit)
	struct writer writer = {.view = view, .weighs_time = strcmp(view->unit, UNIT_NANOSECONDS) == 0};
	json_writer_init(&writer.json, out, false);
	timeline_init(&writer.timeline, view);
	firefox_tables_init(&writer.tables, view, &writer.timeline);

	json_begin_object(&writer.json, NULL);
	write_meta(&writer);
	firefox_tables_write(&writer.tables, &writer.json);
	SCOPED(map_deinit) struct map seen_tids = {0};
	json_begin_array(&writer.json, "threads");
	vec_foreach (track, &writer.timeline.tracks)
		write_thread(&writer, track, &seen_tids);
	json_end_array(&writer.json);
	json_end_object(&writer.json);
	return NULL;
}

const struct format firefox_format = {
	.name = "firefox",
	.description = "the Firefox Profiler's processed format",
	.sniff = firefox_sniff,
	.read = firefox_read,
	.write = write_firefox,
};
