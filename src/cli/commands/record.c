#include "base/privilege.h"
#include "cli/common/browser.h"
#include "cli/messages.h"
#include "cli/recording/destination.h"
#include "cli/recording/record_session.h"
#include "cli/usage/command.h"
#include "render/summary.h"
#include "render/summary_heap.h"

struct settings {
	struct session_options session;
	bool view;
};

#define AT(field) offsetof(struct settings, session.field)

static const struct option_row options[] = {
	{"output", 'o', "FILE", OPTION_TEXT, AT(output),
	 "Write the profile here. Default: " DEFAULT_PROFILE ". An earlier one is kept as FILE.old."},
	{"event", 'e', "EVENT", OPTION_LIST, AT(recorder.events),
	 "Sample this: a software or hardware event, a libpfm4 name, tracepoints such as "
	 "'syscalls:sys_enter_*', uprobe:FILE:FUNCTION or kprobe:FUNCTION, with :u or :k for user or kernel "
	 "code only. Repeatable. Default: cycles, or cpu-clock where there are no counters."},
	{"filter", 0, "EXPRESSION", OPTION_QUALIFIER, AT(recorder.filters),
	 "Have the kernel keep only these hits of the tracepoint before it, such as 'count >= 1000'."},
	{"frequency", 'F', "HZ", OPTION_COUNT, AT(recorder.rate.frequency),
	 "Take this many samples for each second on a CPU. Default: 999."},
	{"period", 'c', "PERIOD", OPTION_COUNT, AT(recorder.rate.period),
	 "Take a sample after this many events instead; for a clock, nanoseconds."},
	{"off-cpu", 0, NULL, OPTION_FLAG, AT(recorder.off_cpu),
	 "Also record where threads wait and for whom, as the metrics off-cpu, wall, waker, lock-wait and "
	 "lock-blame. Needs privileges."},
	{"calls", 0, "RE", OPTION_LIST, AT(recorder.calls),
	 "Also record every call of the matching functions, with its duration and stack; and waits, as with "
	 "--off-cpu. "
	 "Repeatable. Needs privileges."},
	{"calls-in", 0, "FILE", OPTION_LIST, AT(recorder.calls_in),
	 "Also look for those functions in this binary, which is loaded or run later. Repeatable."},
	{"heap", 0, NULL, OPTION_FLAG, AT(recorder.heap),
	 "Also record who allocates, as the metrics alloc-bytes, alloc-count, live-bytes and peak-bytes. "
	 "With -p, or for a static program, it needs privileges."},
	{"heap-interval", 0, "BYTES", OPTION_COUNT, AT(recorder.heap_interval),
	 "The mean distance between sampled allocations; 1 records them all. Default: from 2 KiB, growing to "
	 "512 KiB as samples accumulate."},
	{"pid", 'p', "PID[,PID]", OPTION_LIST, AT(target.pids),
	 "Record these running processes, and the threads and children that they start."},
	{"children", 0, NULL, OPTION_FLAG, AT(target.children),
	 "With -p: also record the children that they have already, such as a server's workers."},
	{"all", 'a', NULL, OPTION_FLAG, AT(target.machine), "Record the whole machine. Needs privileges."},
	{"cgroup", 0, "PATH", OPTION_TEXT, AT(target.cgroup),
	 "Record a cgroup, such as a container's or a service's. Needs privileges."},
	{"cpus", 'C', "CPUS", OPTION_TEXT, AT(target.cpus),
	 "Sample on these CPUs only, such as 0-3,8. Alone, it records all that runs on them."},
	{"duration", 'd', "SECONDS", OPTION_SECONDS, AT(duration),
	 "Stop after sampling for this long: 10, 500ms or 2m. A command that still runs is sent SIGTERM."},
	{"delay", 0, "SECONDS", OPTION_SECONDS, AT(delay), "Wait this long before the first sample."},
	{"rotate", 0, "SECONDS", OPTION_SECONDS, AT(rotation.seconds),
	 "Write into the folder that -o names, and start a new file this often. Every command reads the "
	 "folder as one profile."},
	{"keep", 0, "DURATION|SIZE", OPTION_LIST, AT(rotation.keep),
	 "With --rotate: remove the files that are older than this, such as 7d, or the oldest beyond this "
	 "size, such as 500M. Give it twice for both."},
	{"push", 0, PUSH_PROTOCOLS, OPTION_TEXT, AT(rotation.push.protocol),
	 "With --rotate: send each finished file to a server, as 'cairn push' does."},
	PUSH_OPTION_ROWS(AT(rotation.push)),
	{"engine", 0, "auto|bpf|perf", OPTION_CHOICE, AT(recorder.engine),
	 "How stacks are copied. Default: bpf where it is permitted, else perf."},
	{"sampling", 0, "auto|cpu|task", OPTION_CHOICE, AT(recorder.sampling),
	 "Sample per CPU, which counts short threads and processes too but needs privileges and interrupts "
	 "other programs, or per task. Default: cpu where it is permitted."},
	{"no-command-lines", 0, NULL, OPTION_FLAG, AT(recorder.no_command_lines),
	 "Leave the processes' arguments out of the profile, as they can hold secrets."},
	{"debug-dir", 0, "DIR", OPTION_LIST, AT(recorder.paths.debug_dirs),
	 "Also look here for debug files. Repeatable."},
	{"quiet", 'q', NULL, OPTION_FLAG, AT(is_quiet), "Print only errors, and no summary."},
	{"view", 0, NULL, OPTION_FLAG, offsetof(struct settings, view),
	 "Open the profile in the browser afterwards."},
	{0},
};

static const struct example examples[] = {
	{"cairn record -- ./program arguments", "Record a command, with its threads and children."},
	{"cairn record -p 4242 -d 10", "Record a running process for ten seconds."},
	{"sudo cairn record --off-cpu --view -- make", "Record running and waiting time, and show them."},
	{"cairn record --heap -- ./program", "Record who allocates, who leaks and who makes the peak."},
	{"sudo cairn record -a", "Record the whole machine until Ctrl-C."},
	{"sudo cairn record -e syscalls:sys_enter_write --filter 'count >= 1000' -- ./program",
	 "Record each large write, with its arguments as labels."},
	{"sudo cairn record -a -F 19 --rotate 60 --keep 7d -o profiles",
	 "Record the machine for good, and keep a week."},
	{"cairn record -e page-faults -c 1 -- ./program", "Record the stack of every page fault."},
	{0},
};

/* The samples have left memory, so the summary comes from the file, as `cairn info` would give it. */
static struct error *summarize(const char *path, bool has_heap)
{
	const struct profile_options everything = {.read.omits_heap_history = true};
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY((has_heap ? opened_profile_init_quietly : opened_profile_init)(&opened, &everything, &path, 1));
	say("wrote %s", path);
	summary_write_brief(opened.view, stderr);
	if (has_heap)
		summary_write_heap(opened.profile, stderr);
	return NULL;
}

static struct error *check_destination(const char *path, const char *const *command,
				       const struct caller *caller, int *claim)
{
	TRY(caller_enter(caller));
	struct error *err = destination_spare_command(path, command) ?: destination_claim(path, claim);
	caller_leave(caller);
	return err;
}

static struct error *check_rotation(const struct settings *settings)
{
	const struct session_options *session = &settings->session;
	if (session->rotation.seconds == 0)
		return error_usage("--rotate takes the time that each file covers, which cannot be 0");
	if (session->rotation.push.url && !session->rotation.push.protocol)
		return error_usage("--url needs --push otlp or --push pyroscope");
	if (!(session->rotation.seconds > 0) && session->rotation.push.protocol)
		return error_usage("--push needs --rotate; 'cairn push FILE' sends a single recording");
	if (!(session->rotation.seconds > 0))
		return session->rotation.keep.len ? error_usage("--keep needs --rotate") : NULL;
	if (session->recorder.calls.len)
		return error_usage(
			"--calls cannot go with --rotate, which would cut the calls that are running");
	if (session->recorder.heap)
		return error_usage(
			"--heap cannot go with --rotate, since a block may be freed in any later file");
	if (strcmp(session->output, DEFAULT_PROFILE) == 0 || strcmp(session->output, "-") == 0)
		return error_usage("--rotate needs a folder to write into: -o DIR");
	return settings->view ? error_usage("--view cannot follow --rotate; run 'cairn view %s' at any time",
					    session->output)
			      : NULL;
}

static bool is_leisurely(const struct session_options *session)
{
	enum { MOST_HERTZ = 100 };
	const struct recorder_options *recorder = &session->recorder;
	vec_foreach (event, &recorder->events)
		if (strcmp(*event, "cpu-clock") != 0 && strcmp(*event, "cycles") != 0)
			return false;
	return session->rotation.seconds > 0 && !recorder->off_cpu && recorder->rate.frequency &&
	       recorder->rate.frequency <= MOST_HERTZ;
}

static struct error *run(struct invocation *invocation)
{
	struct settings settings = *(const struct settings *)invocation->settings;
	settings.session.target.has_command = invocation->argument_count;
	settings.session.recorder.heap |= settings.session.recorder.heap_interval > 0;
	TRY(check_rotation(&settings));
	settings.session.recorder.is_leisurely = is_leisurely(&settings.session);
	SCOPED(caller_deinit) struct caller caller;
	caller_init(&caller);
	AUTO(close) int claim = -1;
	TRY(check_destination(settings.session.output, invocation->arguments, &caller, &claim));
	struct session_result result;
	TRY(record_session(&settings.session, invocation->arguments, &caller, &result));
	invocation->exit_status = result.exit_status;
	TRY(privilege_give_up());
	if (!result.is_file) {
		if (settings.view)
			say("--view opens nothing, as the profile did not go to a file");
		return NULL;
	}
	TRY(caller_enter(&caller));
	struct error *err = settings.session.is_quiet
				    ? NULL
				    : summarize(settings.session.output, settings.session.recorder.heap);
	caller_leave(&caller);
	if (err || !settings.view)
		return err;
	TRY(caller_become(&caller));
	return browser_show_file(settings.session.output);
}

const struct command record_command = {
	.name = "record",
	.summary = "record where a program spends its time",
	.arguments = "(-- COMMAND... | -p PID[,PID] | -a | --cgroup PATH)",
	.description = "Samples a command, running processes, a cgroup or the whole machine, and writes "
		       "whole stacks with their names to a file. The program needs no frame pointers.\n\n"
		       "A command keeps its terminal and signals, and its exit status becomes Cairn's. Under "
		       "sudo it runs as the user who called sudo, who also owns the file. Given with -p, -a "
		       "or --cgroup, a command only sets how long to record.\n\n"
		       "Ctrl-C ends a recording, SIGUSR1 pauses it and SIGUSR2 resumes it. 'cairn doctor' "
		       "says what works for you on this machine.",
	.examples = examples,
	.options = options,
	.defaults = &(const struct settings){.session = {.output = DEFAULT_PROFILE, .rotation.seconds = -1}},
	.settings_size = sizeof(struct settings),
	.takes_command = true,
	.may_record = true,
	.run = run,
};
