#include "cli/push/queue.h"

#include "base/clock.h"
#include "cli/messages.h"
#include "formats/cairn/unfinished.h"
#include "formats/load.h"

enum { MOST_ATTEMPTS = 5 };

void queue_init(struct queue *queue, const char *folder, const struct profile_options *options,
		struct sender *sender)
{
	*queue =
		(struct queue){.folder = folder, .options = options, .sender = sender, .deadline = INT64_MAX};
	journal_init(&queue->journal, folder, sender->endpoint.shown_url);
}

void queue_deinit(struct queue *queue)
{
	journal_deinit(&queue->journal);
	strset_deinit(&queue->set_aside);
}

static struct error *load_and_send(struct queue *queue, const char *path, uint64_t *rows_sent,
				   enum outcome *outcome)
{
	AUTO(profile_destroy) struct profile *profile = NULL;
	TRY(load_profile(&path, 1, &queue->options->read, &profile));
	AUTO(view_destroy) struct view *view = NULL;
	TRY(error_wrap(view_create(profile, &queue->options->view, &view), "%s", path));
	*outcome = sender_send(queue->sender, view, rows_sent);
	return NULL;
}

static enum outcome send_file(struct queue *queue, const char *path, const char *name)
{
	struct sender *sender = queue->sender;
	uint64_t rows_sent = journal_rows_sent(&queue->journal, name);
	enum outcome outcome = SERVER_ERROR;
	AUTO(error_destroy) struct error *err = load_and_send(queue, path, &rows_sent, &outcome);
	journal_note_sent(&queue->journal, name, outcome > REJECTED ? rows_sent : ALL_ROWS);
	if (err && access(path, F_OK) == 0)
		say("warning: %s; it is not sent", err->message);
	else if (!err && outcome <= SERVER_ERROR && sender->reason.len)
		say("warning: %s to %s: %s", path, sender->endpoint.shown_url, strbuf_cstr(&sender->reason));
	if (outcome == SERVER_ERROR)
		strset_add(&queue->set_aside, str_from(name));
	queue->counts.delivered += outcome == DELIVERED;
	queue->counts.rejected += outcome == REJECTED;
	/* One file may be what the server cannot take. Several in a row are the server's own trouble. */
	return !err && outcome == SERVER_ERROR && sender->failures >= MOST_ATTEMPTS ? REFUSED : outcome;
}

enum outcome queue_send(struct queue *queue)
{
	SCOPED(folder_deinit) struct folder folder;
	error_destroy(folder_init(&folder, queue->folder));
	folder_sort(&folder);
	journal_trim(&queue->journal, &folder);
	enum outcome obstacle = DELIVERED;
	queue->counts.waiting = 0;
	vec_foreach (file, &folder.files) {
		if (journal_rows_sent(&queue->journal, file->name) == ALL_ROWS)
			continue;
		AUTO(free) char *path = folder_file_path(&folder, file);
		if (file == &vec_last(&folder.files) && file->start && !cairn_file_is_finished(path))
			break;
		enum outcome outcome = SERVER_ERROR;
		if (obstacle == DELIVERED && monotonic_ns() < queue->deadline &&
		    strset_find(&queue->set_aside, str_from(file->name)) == NO_ID)
			outcome = send_file(queue, path, file->name);
		queue->counts.waiting += outcome > REJECTED;
		obstacle = outcome >= REFUSED ? outcome : obstacle;
	}
	return obstacle;
}

bool wait_to_retry(const struct sender *sender, int64_t deadline)
{
	int64_t wait = sender_backoff(sender);
	if (sender->failures >= MOST_ATTEMPTS || wait > deadline - monotonic_ns())
		return false;
	nanosleep(&(struct timespec){wait / NS_PER_SECOND, wait % NS_PER_SECOND}, NULL);
	return true;
}

enum outcome queue_send_patiently(struct queue *queue, int64_t patience)
{
	enum outcome outcome;
	int64_t deadline = monotonic_ns() + patience;
	for (uint64_t delivered = queue->counts.delivered; (outcome = queue_send(queue)) == UNAVAILABLE;
	     delivered = queue->counts.delivered) {
		if (queue->counts.delivered > delivered)
			deadline = MIN(monotonic_ns() + patience, queue->deadline);
		if (!wait_to_retry(queue->sender, deadline))
			break;
	}
	return outcome;
}
