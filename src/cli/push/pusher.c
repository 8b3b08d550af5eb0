#include "cli/push/pusher.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/privilege.h"
#include "cli/messages.h"
#include "cli/push/queue.h"

#define LAST_ROUND_NS (5 * NS_PER_SECOND)
#define AFTER_REFUSAL_NS (60 * NS_PER_SECOND)

/* The recorder sends the start of each part that it removes, or this. */
#define PART_FINISHED 0
/* The pusher answers once: one of these, and after the last two a message. */
enum { READY = 'r', FAILED = 'f', MISUSED = 'u', LONGEST_MESSAGE = 4096 };

struct pushing {
	struct queue queue;
	int socket;
	bool has_news, is_stopping, is_failing;
	int64_t retry_at;
};

static void take_news(struct pushing *pushing)
{
	struct journal *journal = &pushing->queue.journal;
	uint64_t dropped = journal->dropped;
	int64_t start;
	ssize_t size;
	while ((size = recv(pushing->socket, &start, sizeof start, MSG_DONTWAIT)) == sizeof start) {
		pushing->has_news |= start == PART_FINISHED;
		if (start != PART_FINISHED && journal_rows_sent(journal, part_name(start).text) != ALL_ROWS)
			journal_note_dropped(journal);
	}
	pushing->is_stopping = size >= 0 || errno != EAGAIN;
	if (journal->dropped > dropped)
		say("warning: --keep dropped %" PRIu64 " file%s that had not been pushed; that makes %" PRIu64
		    " in this folder",
		    journal->dropped - dropped, journal->dropped - dropped > 1 ? "s" : "", journal->dropped);
}

/* Only a change is told, since an outage may last for days. */
static void tell_of_round(struct pushing *pushing, enum outcome outcome)
{
	struct sender *sender = pushing->queue.sender;
	if (outcome != DELIVERED && !pushing->is_failing)
		say("warning: cannot push to %s: %s; the files wait in %s", sender->endpoint.shown_url,
		    strbuf_cstr(&sender->reason), pushing->queue.folder);
	else if (outcome == DELIVERED && pushing->is_failing && !sender->failures)
		say("pushing to %s works again", sender->endpoint.shown_url);
	pushing->is_failing = outcome != DELIVERED;
}

/* Rounds are kept short, so that the recorder's news is read also while a backlog is sent. */
static void send_round(struct pushing *pushing)
{
	struct queue *queue = &pushing->queue;
	queue->deadline = monotonic_ns() + NS_PER_SECOND;
	enum outcome outcome = queue_send(queue);
	tell_of_round(pushing, outcome);
	pushing->has_news = outcome != DELIVERED || monotonic_ns() >= queue->deadline;
	pushing->retry_at = monotonic_ns();
	if (outcome != DELIVERED)
		pushing->retry_at +=
			MAX(sender_backoff(queue->sender), outcome == REFUSED ? AFTER_REFUSAL_NS : 0);
}

static void send_last_round(struct pushing *pushing)
{
	struct queue *queue = &pushing->queue;
	int64_t now = monotonic_ns(), wait = queue->sender->retry_after ? MAX(pushing->retry_at - now, 0) : 0;
	queue->deadline = wait < LAST_ROUND_NS ? now + LAST_ROUND_NS : 0;
	if (queue->deadline)
		poll(NULL, 0, (int)(wait / NS_PER_MS));
	enum outcome outcome = queue_send_patiently(queue, LAST_ROUND_NS - wait);
	take_news(pushing);
	if (outcome != DELIVERED)
		tell_of_round(pushing, outcome);
	say("pushed %" PRIu64 " file%s to %s; %" PRIu64 " rejected, %" PRIu64 " waiting, %" PRIu64 " dropped",
	    queue->counts.delivered, queue->counts.delivered == 1 ? "" : "s",
	    queue->sender->endpoint.shown_url, queue->counts.rejected, queue->counts.waiting,
	    queue->journal.dropped);
}

static void keep_pushing(struct sender *sender, const char *folder, int socket)
{
	static const struct profile_options everything;
	struct pushing pushing = {.socket = socket, .has_news = true};
	queue_init(&pushing.queue, folder, &everything, sender);
	for (take_news(&pushing); !pushing.is_stopping; take_news(&pushing)) {
		int64_t wait = pushing.retry_at - monotonic_ns();
		if (pushing.has_news && wait <= 0)
			send_round(&pushing);
		else
			poll(&(struct pollfd){socket, POLLIN, 0}, 1,
			     pushing.has_news ? (int)(wait / NS_PER_MS + 1) : -1);
	}
	send_last_round(&pushing);
	queue_deinit(&pushing.queue);
}

static struct error *prepare(struct sender *sender, const struct push_options *options,
			     const struct caller *caller)
{
	prctl(PR_SET_NAME, "cairn-push");
	AUTO(close) int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
	TRY(caller_become(caller));
	TRY(privilege_drop_all());
	return sender_init(sender, options);
}

/* The signals that end a recording stay blocked here: it ends when the recorder closes the socket. */
static _Noreturn void run(const struct push_options *options, const char *folder, const struct caller *caller,
			  int socket)
{
	struct sender sender = {0};
	struct error *err = prepare(&sender, options, caller);
	char *answer = xasprintf("%c%s",
				 !err		 ? READY
				 : err->is_usage ? MISUSED
						 : FAILED,
				 err ? err->message : "");
	send(socket, answer, strlen(answer), MSG_NOSIGNAL);
	free(answer);
	if (!err)
		keep_pushing(&sender, folder, socket);
	_exit(0);
}

struct error *pusher_start(struct pusher *pusher, const struct push_options *options, const char *folder,
			   const struct caller *caller, int lock)
{
	int sockets[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) < 0)
		return error_errno("cannot start pushing");
	pid_t pid = fork();
	if (pid == 0) {
		close(lock);
		close(sockets[0]);
		run(options, folder, caller, sockets[1]);
	}
	struct error *err = pid < 0 ? error_errno("cannot start pushing") : NULL;
	close(sockets[1]);
	if (err) {
		close(sockets[0]);
		return err;
	}
	*pusher = (struct pusher){pid, sockets[0]};
	char answer[LONGEST_MESSAGE] = "";
	if (recv(pusher->socket, answer, sizeof answer - 1, 0) <= 0)
		return error_new("the process that was to push has ended");
	return *answer == READY	    ? NULL
	       : *answer == MISUSED ? error_usage("%s", answer + 1)
				    : error_new("%s", answer + 1);
}

static void tell(const struct pusher *pusher, int64_t news)
{
	if (pusher->pid)
		send(pusher->socket, &news, sizeof news, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void pusher_note_finished(const struct pusher *pusher)
{
	tell(pusher, PART_FINISHED);
}

void pusher_note_removed(const struct pusher *pusher, int64_t part_start)
{
	tell(pusher, part_start);
}

void pusher_stop(struct pusher *pusher)
{
	if (!pusher->pid)
		return;
	shutdown(pusher->socket, SHUT_WR);
	waitpid(pusher->pid, NULL, 0);
	close(pusher->socket);
	*pusher = (struct pusher){0};
}
