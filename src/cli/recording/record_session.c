#include "cli/recording/record_session.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/signalfd.h>

#include "base/clock.h"
#include "base/text.h"
#include "capture/target/child.h"
#include "cli/messages.h"
#include "cli/recording/destination.h"
#include "cli/recording/record_file.h"
#include "render/caution.h"

#define FLUSH_INTERVAL_NS (400 * NS_PER_MS)
#define LONGEST_SLEEP_NS (100 * NS_PER_MS) /* how soon the end of an attached process is noticed */
#define NEVER INT64_MAX

struct session {
	const struct session_options *options;
	sigset_t original_mask;
	int signals;
	struct target target;
	struct child child;
	struct record_file file;
	struct rotation *rotation; /* in place of the file, or NULL */
	struct builder builder;
	struct recorder *recorder;
	int64_t resume_at, stop_at, flush_at;
	bool is_stopping, ended_command;
};

/* SIGPIPE and SIGXFSZ are here so that a write fails and is reported instead. */
static struct error *catch_signals(struct session *session)
{
	static const int caught[] = {SIGINT, SIGQUIT, SIGTERM, SIGCHLD, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ};
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_LEN(caught); i++)
		sigaddset(&set, caught[i]);
	struct sigaction hangup;
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, &session->original_mask);
	session->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return session->signals < 0 ? error_errno("cannot catch signals") : NULL;
}

/* A command decides for itself whether a signal ends it. The terminal's keys have reached it already. */
static void take_ending_signal(struct session *session, const struct signalfd_siginfo *info)
{
	bool from_keyboard = info->ssi_code == SI_KERNEL && info->ssi_signo != SIGHUP;
	if (!session->child.pid)
		session->is_stopping = true;
	else if (!from_keyboard)
		kill(session->child.pid, (int)info->ssi_signo);
}

static void set_sampling(struct session *session, bool sampling)
{
	if (!session->recorder)
		return;
	session->resume_at = NEVER;
	(sampling ? recorder_resume : recorder_pause)(session->recorder);
	say(sampling ? "resumed" : "paused; SIGUSR2 resumes");
}

static void take_signals(struct session *session)
{
	for (struct signalfd_siginfo info; read(session->signals, &info, sizeof info) == sizeof info;) {
		if (info.ssi_signo == SIGCHLD)
			session->is_stopping |= session->child.pid && child_has_ended(&session->child);
		else if (info.ssi_signo == SIGUSR1 || info.ssi_signo == SIGUSR2)
			set_sampling(session, info.ssi_signo == SIGUSR2);
		else if (info.ssi_signo != SIGPIPE && info.ssi_signo != SIGXFSZ)
			take_ending_signal(session, &info);
	}
}

static int64_t after(int64_t time, double seconds)
{
	return time + (int64_t)(MIN(seconds, 1e9) * NS_PER_SECOND);
}

static void wait_for_work(struct session *session)
{
	int64_t wake_at = MIN(MIN(session->resume_at, session->stop_at), session->flush_at);
	int64_t sleep =
		MAX(0, MIN(wake_at - monotonic_ns(),
			   session->target.kind == TARGET_PROCESSES ? LONGEST_SLEEP_NS : FLUSH_INTERVAL_NS));
	struct pollfd fds[] = {{session->signals, POLLIN, 0}, {recorder_fd(session->recorder), POLLIN, 0}};
	ppoll(fds, ARRAY_LEN(fds), &(struct timespec){.tv_nsec = sleep}, NULL);
	if (fds[0].revents)
		take_signals(session);
}

static void plan_flush(struct session *session, int64_t now)
{
	session->flush_at = MIN(now + FLUSH_INTERVAL_NS,
				session->rotation ? rotation_deadline(session->rotation) : NEVER);
}

static struct error *flush(struct session *session, int64_t now)
{
	bool must_rotate = session->rotation && now >= rotation_deadline(session->rotation);
	if (!must_rotate && recorder_is_pressed(session->recorder)) {
		plan_flush(session, now);
		return NULL;
	}
	recorder_flush(session->recorder);
	struct error *err = session->rotation ? rotation_work(session->rotation)
					      : record_file_flush(&session->file, session->builder.profile);
	plan_flush(session, now);
	return err;
}

static struct error *keep_recording(struct session *session)
{
	const struct session_options *options = session->options;
	int64_t now = monotonic_ns();
	session->resume_at = options->delay > 0 ? after(now, options->delay) : NEVER;
	session->stop_at = options->duration > 0 ? after(now, options->delay + options->duration) : NEVER;
	plan_flush(session, now);
	for (;;) {
		wait_for_work(session);
		now = monotonic_ns();
		if (session->is_stopping || now >= session->stop_at || target_has_ended(&session->target))
			return NULL;
		if (now >= session->resume_at) {
			session->resume_at = NEVER;
			recorder_resume(session->recorder);
		}
		recorder_work(session->recorder);
		if (now >= session->flush_at)
			TRY(flush(session, now));
	}
}

static void note_command(struct builder *builder, const char *const *command, bool with_arguments)
{
	SCOPED(strbuf_deinit) struct strbuf line = {0};
	for (; *command && (with_arguments || !line.len); command++) {
		if (line.len)
			strbuf_add_char(&line, ' ');
		text_add_shell(&line, str_from(*command));
	}
	builder->profile->command = builder_string(builder, strbuf_str(&line));
}

/* All that can fail is tried before the command runs and the earlier profile is moved aside. */
static struct error *start(struct session *session, const struct recorder_options *recorder,
			   const struct caller *caller)
{
	bool is_private =
		!recorder->no_command_lines &&
		target_has_other_users(&session->target, caller->used_sudo ? caller->uid : getuid());
	if (!session->rotation)
		TRY(record_file_init(&session->file, session->options->output, is_private, caller));
	TRY(recorder_create(recorder, &session->target, &session->builder, &session->recorder));
	TRY(session->rotation ? rotation_start(session->rotation, session->recorder, session->builder.profile,
					       is_private)
			      : record_file_flush(&session->file, session->builder.profile));
	if (!recorder->delayed)
		recorder_resume(session->recorder);
	bool waits_for_user = !session->child.pid && !(session->options->duration > 0);
	if (!session->options->is_quiet)
		say("recording with %s%s", recorder_describe(session->recorder),
		    waits_for_user ? "; Ctrl-C ends it" : "");
	bool is_protected = session->file.is_regular || session->rotation;
	if (is_private && !(is_protected && session->options->is_quiet))
		say("command lines can hold secrets, and other users' may be among them, so %s; "
		    "--no-command-lines leaves them out",
		    is_protected ? "only you can read the file" : "keep the profile private");
	if (session->child.pid)
		TRY(child_release(&session->child, recorder_environment(session->recorder)));
	return record_file_start(&session->file);
}

/* A profile that went to a pipe cannot be read back for a summary. */
static void say_doubts(const struct profile *profile)
{
	vec_foreach (warning, &profile->warnings)
		say("warning: %s", profile_string(profile, *warning));
	SCOPED(strbuf_deinit) struct strbuf gap = {0};
	caution_add_profile_gap(&gap, profile);
	if (gap.len)
		say("Caution: %s", strbuf_cstr(&gap));
}

static struct error *finish(struct session *session)
{
	recorder_pause(session->recorder);
	if (session->child.pid) {
		session->ended_command = true;
		kill(session->child.pid, SIGTERM);
	} else if (session->child.name && !session->rotation) {
		builder_property(&session->builder, STR(PROPERTY_EXIT_STATUS),
				 str_from(cost_text(child_exit_status(&session->child), 0).digits));
	}
	recorder_finish(session->recorder);
	if (!session->rotation && !session->file.is_regular && !session->options->is_quiet)
		say_doubts(session->builder.profile);
	return session->rotation ? rotation_finish(session->rotation, session->options->is_quiet)
				 : record_file_finish(&session->file, session->builder.profile);
}

static void wait_for_command(struct session *session)
{
	while (!child_has_ended(&session->child)) {
		poll(&(struct pollfd){session->signals, POLLIN, 0}, 1, -1);
		take_signals(session);
	}
}

/* Where the profile takes standard output, the command is given standard error for its own. */
static struct error *prepare_command(struct session *session, const char *const *command,
				     const struct caller *caller)
{
	bool diverts = destination_is_stdout(session->options->output);
	AUTO(close) int kept = diverts ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
	if (diverts && (kept < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0))
		return error_errno("cannot keep the output of %s out of the profile", *command);
	struct error *err = child_init(&session->child, command, caller, &session->original_mask);
	if (diverts)
		dup2(kept, STDOUT_FILENO);
	return err;
}

static struct error *run(struct session *session, const char *const *command, const struct caller *caller)
{
	TRY(target_init(&session->target, &session->options->target));
	TRY(catch_signals(session));
	if (session->options->rotation.seconds > 0)
		TRY(rotation_create(&session->options->rotation, session->options->output, caller,
				    &session->rotation));
	if (*command)
		TRY(prepare_command(session, command, caller));
	note_command(&session->builder, command, !session->options->recorder.no_command_lines);
	struct recorder_options recorder = session->options->recorder;
	recorder.command = command;
	recorder.off_cpu |= recorder.calls.len > 0; /* a slow call may have waited */
	recorder.command_pid = session->child.pid;
	recorder.delayed = session->options->delay > 0;
	TRY(start(session, &recorder, caller));
	struct error *err = keep_recording(session);
	if (!err)
		err = finish(session);
	else if (session->child.pid)
		say("the recording has stopped, as its file cannot be written; %s goes on",
		    session->child.name);
	recorder_destroy(TAKE(session->recorder));
	wait_for_command(session);
	return err;
}

struct error *record_session(const struct session_options *options, const char *const *command,
			     const struct caller *caller, struct session_result *result)
{
	struct session session = {.options = options, .signals = -1};
	builder_init(&session.builder);
	struct error *err = run(&session, command, caller);
	int status = child_exit_status(&session.child);
	*result = (struct session_result){session.ended_command && status == 128 + SIGTERM ? 0 : status,
					  session.file.is_regular};
	recorder_destroy(session.recorder);
	builder_deinit(&session.builder);
	record_file_deinit(&session.file);
	rotation_destroy(session.rotation);
	child_deinit(&session.child);
	target_deinit(&session.target);
	if (session.signals >= 0) {
		take_signals(&(struct session){.signals = session.signals}); /* too late to matter */
		close(session.signals);
		/* The command's status must come through, even if nobody reads the summary. */
		sigaddset(&session.original_mask, SIGPIPE);
		sigprocmask(SIG_SETMASK, &session.original_mask, NULL);
	}
	return err;
}
