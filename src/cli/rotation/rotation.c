#include "cli/rotation/rotation.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/clock.h"
#include "cli/messages.h"
#include "cli/push/pusher.h"
#include "cli/recording/record_file.h"
#include "cli/rotation/retention.h"
#include "formats/cairn/folder.h"
#include "formats/cairn/unfinished.h"

#define SHORTEST_PART_SECONDS 0.01
#define LONGEST_WRITE_INTERVAL_NS (15 * NS_PER_SECOND)
#define RETRY_NS (500 * NS_PER_MS)
enum { LEAST_FREE_BYTES = 64 << 10, PARTS_SEALED = 2 };

/* What the recorder counts from its start, and each part for itself. */
struct totals {
	uint64_t counters[COUNTER_COUNT], cpu_time_ns;
};

struct rotation {
	const char *folder;
	const struct caller *caller;
	int lock;
	bool is_private;
	int64_t interval;
	struct retention retention;
	struct pusher pusher;
	struct recorder *recorder;
	struct profile *profile;

	char *path; /* of the part that is being written; NULL while the disk is full */
	struct record_file file;
	int64_t part_start;   /* on the wall clock, as its name has it */
	struct totals before; /* this part */

	int64_t started_at, rotate_at, write_at;
	bool is_waiting_for_room, resumes_sampling;
	uint64_t parts_written;
};

/* After a crash of the machine, the end of the part before the last may be missing too. */
static void seal_newest(const char *path)
{
	SCOPED(folder_deinit) struct folder folder;
	error_destroy(folder_init(&folder, path));
	folder_sort(&folder);
	for (size_t i = folder.files.len - MIN(folder.files.len, PARTS_SEALED); i < folder.files.len; i++) {
		AUTO(free) char *part = folder_file_path(&folder, &folder.files.data[i]);
		if (folder.files.data[i].start)
			error_destroy(cairn_file_seal(part));
	}
}

static struct error *claim_folder(struct rotation *rotation)
{
	if (mkdir(rotation->folder, 0777) < 0 && errno != EEXIST)
		return error_errno("cannot make the folder %s", rotation->folder);
	rotation->lock = open(rotation->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (rotation->lock < 0)
		return error_errno("--rotate writes into a folder, and cannot use %s", rotation->folder);
	if (flock(rotation->lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		return error_new("another 'cairn record' is writing into %s; name another folder with -o",
				 rotation->folder);
	seal_newest(rotation->folder);
	return NULL;
}

struct error *rotation_create(const struct rotation_options *options, const char *folder,
			      const struct caller *caller, struct rotation **result)
{
	if (options->seconds < SHORTEST_PART_SECONDS)
		return error_usage("--rotate takes %g seconds or more", SHORTEST_PART_SECONDS);
	struct rotation *rotation = *result = xcalloc(1, sizeof *rotation);
	*rotation = (struct rotation){.folder = folder,
				      .caller = caller,
				      .lock = -1,
				      .interval = (int64_t)(MIN(options->seconds, 1e9) * NS_PER_SECOND),
				      .retention.folder = folder};
	TRY(keep_limits_parse(&options->keep, &rotation->retention.limits));
	TRY(caller_enter(caller));
	struct error *err = claim_folder(rotation);
	caller_leave(caller);
	TRY(err);
	return options->push.protocol
		       ? pusher_start(&rotation->pusher, &options->push, folder, caller, rotation->lock)
		       : NULL;
}

static void close_part(struct rotation *rotation)
{
	record_file_deinit(&rotation->file);
	rotation->file = (struct record_file){0};
	free(TAKE(rotation->path));
}

void rotation_destroy(struct rotation *rotation)
{
	if (!rotation)
		return;
	close_part(rotation);
	retention_deinit(&rotation->retention);
	close_at_exit(&rotation->lock);
	pusher_stop(&rotation->pusher);
	free(rotation);
}

static struct totals totals_of(const struct profile *profile)
{
	struct totals totals = {.cpu_time_ns = profile->cpu_time_ns};
	memcpy(totals.counters, profile->counters, sizeof totals.counters);
	return totals;
}

static struct error *write_part(struct rotation *rotation, bool is_last)
{
	struct profile *profile = rotation->profile;
	const struct totals all = totals_of(profile), *before = &rotation->before;
	for (size_t i = 0; i < COUNTER_COUNT; i++)
		profile->counters[i] -= MIN(profile->counters[i], before->counters[i]);
	/* 0 would say that it is unknown, and so would the folder. */
	if (all.cpu_time_ns)
		profile->cpu_time_ns = all.cpu_time_ns > before->cpu_time_ns
					       ? all.cpu_time_ns - before->cpu_time_ns
					       : is_last;
	struct error *err = (is_last ? record_file_finish(&rotation->file, profile)
				     : record_file_flush(&rotation->file, profile));
	memcpy(profile->counters, all.counters, sizeof all.counters);
	profile->cpu_time_ns = all.cpu_time_ns;
	return err;
}

/* Each write costs a few hundred bytes, so they thin out once the recording is no longer young. */
static void plan_write(struct rotation *rotation)
{
	int64_t now = monotonic_ns();
	rotation->write_at = now + MIN((now - rotation->started_at) / 8,
				       MIN(LONGEST_WRITE_INTERVAL_NS, rotation->interval / 4));
}

static struct error *open_part(struct rotation *rotation, int64_t start)
{
	/* The clock may have been set back. */
	for (rotation->part_start = start - start % NS_PER_MS;; rotation->part_start += NS_PER_MS) {
		struct stat status;
		free(rotation->path);
		rotation->path = xasprintf("%s/%s", rotation->folder, part_name(rotation->part_start).text);
		if (lstat(rotation->path, &status) < 0)
			break;
	}
	rotation->before = totals_of(rotation->profile);
	plan_write(rotation);
	TRY(record_file_init(&rotation->file, rotation->path, rotation->is_private, rotation->caller));
	TRY(write_part(rotation, false));
	return record_file_start(&rotation->file);
}

static struct kept_part present_part(const struct rotation *rotation)
{
	struct stat status;
	if (!rotation->path || fstat(fileno(rotation->file.output.file), &status) < 0)
		return (struct kept_part){0};
	return (struct kept_part){rotation->part_start, clock_ns(CLOCK_REALTIME), (uint64_t)status.st_size};
}

static struct error *remove_old_parts(struct rotation *rotation)
{
	AUTO_VEC start_vec removed = {0};
	TRY(caller_enter(rotation->caller));
	AUTO(error_destroy)
	struct error *err = retention_apply(&rotation->retention, present_part(rotation), &removed);
	caller_leave(rotation->caller);
	vec_foreach (start, &removed)
		pusher_note_removed(&rotation->pusher, *start);
	if (err)
		say("warning: %s", err->message);
	return NULL;
}

static struct error *seal_after_failure(struct rotation *rotation)
{
	TRY(caller_enter(rotation->caller));
	seal_newest(rotation->folder);
	caller_leave(rotation->caller);
	rotation->retention.listed_at = 0;
	pusher_note_finished(&rotation->pusher);
	return NULL;
}

/* Takes the error over. Any other than a full disk ends the recording. */
static struct error *pause_if_full(struct rotation *rotation, struct error *err)
{
	if (!err || (err->errnum != ENOSPC && err->errnum != EDQUOT))
		return err;
	if (!rotation->is_waiting_for_room)
		say("paused, as %s has no room: %s; the recording resumes when it has", rotation->folder,
		    strerror(err->errnum));
	error_destroy(err);
	close_part(rotation);
	rotation->is_waiting_for_room = true;
	rotation->rotate_at = monotonic_ns() + RETRY_NS;
	return seal_after_failure(rotation);
}

static struct error *resume_if_room(struct rotation *rotation)
{
	rotation->rotate_at = monotonic_ns() + RETRY_NS;
	recorder_end_profile(rotation->recorder);
	int64_t start = recorder_next_profile(rotation->recorder);
	struct statvfs disk;
	if (fstatvfs(rotation->lock, &disk) == 0 && disk.f_blocks &&
	    (cost_t)disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES)
		return NULL;
	TRY(seal_after_failure(rotation));
	TRY(open_part(rotation, start));
	rotation->is_waiting_for_room = false;
	rotation->rotate_at = monotonic_ns() + rotation->interval;
	if (rotation->resumes_sampling)
		recorder_resume(rotation->recorder);
	rotation->resumes_sampling = false;
	say("resumed, as %s has room again", rotation->folder);
	return NULL;
}

static struct error *next_part(struct rotation *rotation)
{
	int64_t now = monotonic_ns();
	rotation->rotate_at += ((now - rotation->rotate_at) / rotation->interval + 1) * rotation->interval;
	recorder_end_profile(rotation->recorder);
	TRY(write_part(rotation, true));
	rotation->parts_written++;
	retention_add(&rotation->retention, present_part(rotation));
	close_part(rotation);
	pusher_note_finished(&rotation->pusher);
	return open_part(rotation, recorder_next_profile(rotation->recorder));
}

struct error *rotation_start(struct rotation *rotation, struct recorder *recorder, struct profile *profile,
			     bool is_private)
{
	rotation->recorder = recorder;
	rotation->profile = profile;
	rotation->is_private = is_private;
	rotation->started_at = monotonic_ns();
	rotation->rotate_at = rotation->started_at + rotation->interval;
	TRY(remove_old_parts(rotation));
	return pause_if_full(rotation, open_part(rotation, clock_ns(CLOCK_REALTIME)));
}

int64_t rotation_deadline(const struct rotation *rotation)
{
	return rotation->rotate_at;
}

struct error *rotation_work(struct rotation *rotation)
{
	int64_t now = monotonic_ns();
	struct error *err = NULL;
	if (now >= rotation->rotate_at) {
		err = rotation->is_waiting_for_room ? resume_if_room(rotation) : next_part(rotation);
	} else if (now >= rotation->write_at && rotation->path) {
		plan_write(rotation);
		err = write_part(rotation, false);
	} else if (rotation->path) {
		return NULL;
	}
	TRY(pause_if_full(rotation, err));
	if (rotation->is_waiting_for_room && recorder_is_sampling(rotation->recorder)) {
		recorder_pause(rotation->recorder);
		rotation->resumes_sampling = true;
	}
	return remove_old_parts(rotation);
}

struct error *rotation_finish(struct rotation *rotation, bool is_quiet)
{
	if (rotation->path)
		TRY(pause_if_full(rotation, write_part(rotation, true)));
	rotation->parts_written += rotation->path != NULL;
	TRY(remove_old_parts(rotation));
	if (!is_quiet)
		say("wrote %" PRIu64 " file%s into %s, and lost %" PRIu64 " samples", rotation->parts_written,
		    rotation->parts_written == 1 ? "" : "s", rotation->folder,
		    rotation->profile->counters[COUNTER_LOST]);
	return NULL;
}
