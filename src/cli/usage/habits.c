#include "cli/usage/habits.h"

#include "base/alloc.h"

#define READERS "report annotate script top flame view convert info"
#define RECORDERS "record top"
#define FLAG false
#define VALUE true
#define ADVICE(text) FLAG, HABIT_ADVISED, text
#define NO_BRANCHES ADVICE("Cairn records no branches, and needs no LBR for its stacks")

/* clang-format off */
const struct habit habits[] = {
	{RECORDERS, NULL, 'g', FLAG, HABIT_IGNORED, NULL},
	{RECORDERS, "call-graph", 0, VALUE, HABIT_IGNORED, NULL},
	{RECORDERS, "mmap-pages", 'm', VALUE, HABIT_IGNORED, NULL},
	{RECORDERS, "freq", 0, VALUE, HABIT_ALIAS, "frequency"},
	{RECORDERS, "all-cpus", 0, FLAG, HABIT_ALIAS, "all"},
	{RECORDERS, "tid", 't', ADVICE("record the thread's process with -p, and choose the thread afterwards with --thread")},
	{RECORDERS, "uid", 'u', ADVICE("record with -a or --cgroup, and choose afterwards with --process")},
	{RECORDERS, "branch-any", 'b', NO_BRANCHES},
	{RECORDERS, "branch-filter", 'j', NO_BRANCHES},
	{RECORDERS " " READERS, "verbose", 'v', ADVICE("'cairn info' has the details of a recording, and 'cairn doctor' those of this machine")},
	{"record", "user-regs", 0, ADVICE("Cairn takes the registers that unwinding needs, and stores none; leave this out")},
	{"record", "count", 0, VALUE, HABIT_ALIAS, "period"},
	{"record", "cpu", 0, VALUE, HABIT_ALIAS, "cpus"},
	{"record", NULL, 'G', VALUE, HABIT_ALIAS, "cgroup"},
	{"record", NULL, 'D', VALUE, HABIT_ALIAS, "delay=%sms"},
	{"record", "no-buildid", 'B', FLAG, HABIT_IGNORED, NULL},
	{"record", "no-buildid-cache", 'N', FLAG, HABIT_IGNORED, NULL},
	{"record", "timestamp", 'T', FLAG, HABIT_IGNORED, NULL},
	{"record", "raw-samples", 'R', FLAG, HABIT_IGNORED, NULL},
	{"record", "stat", 's', FLAG, HABIT_IGNORED, NULL},
	{"record", NULL, 'P', FLAG, HABIT_IGNORED, NULL},
	{"record", NULL, 'z', FLAG, HABIT_IGNORED, NULL},
	{"record", "sample-cpu", 0, FLAG, HABIT_IGNORED, NULL},
	{"record", "buildid-all", 0, FLAG, HABIT_IGNORED, NULL},
	{"record", "buildid-mmap", 0, FLAG, HABIT_IGNORED, NULL},
	{"record", "all-cgroups", 0, FLAG, HABIT_IGNORED, NULL},
	{"record", "per-thread", 0, FLAG, HABIT_ALIAS, "sampling=task"},
	{"record", "frequency", 'F', ADVICE("for perf's -F max, give the number in /proc/sys/kernel/perf_event_max_sample_rate")},
	{"record", "duration", 'd', ADVICE("perf's -d, for data addresses, has no counterpart")},
	{"record", "all-user", 0, ADVICE("add :u to the event, as in -e cpu-clock:u")},
	{"record", "all-kernel", 0, ADVICE("add :k to the event, as in -e cpu-clock:k")},
	{"record", "no-inherit", 'i', ADVICE("children are always recorded; choose afterwards with --process")},
	{"record", "clockid", 'k', ADVICE("Cairn always uses the monotonic clock, as jitdump files do; leave this out")},
	{"record", "switch-events", 0, ADVICE("--off-cpu records where threads wait")},
	{"record", "switch-output", 0, ADVICE("--rotate SECONDS -o DIR starts new files")},
	{"record", "switch-max-files", 0, ADVICE("--keep limits the files of --rotate")},
	{"record", "overwrite", 0, ADVICE("--rotate with --keep holds the last minutes")},
	{"record", "control", 0, ADVICE("SIGUSR1 pauses a recording, and SIGUSR2 resumes it")},
	{"record", "data", 0, ADVICE("Cairn records no data addresses, but reads the stacks of such a perf.data")},
	{"record", "weight", 'W', ADVICE("Cairn records no weights of samples, but reads the stacks of such a perf.data")},

	{READERS, "input", 'i', VALUE, HABIT_INPUT, NULL},
	{READERS " diff list", "no-pager", 0, FLAG, HABIT_NO_PAGER, NULL},
	{"report annotate diff", "stdio", 0, FLAG, HABIT_NO_PAGER, NULL},
	{"annotate", "stdio2", 0, FLAG, HABIT_NO_PAGER, NULL},
	{READERS " diff", "force", 'f', FLAG, HABIT_IGNORED, NULL},
	{READERS, "inline", 0, FLAG, HABIT_IGNORED, NULL},
	{READERS, "demangle", 0, FLAG, HABIT_IGNORED, NULL},
	{READERS " diff", "symfs", 0, VALUE, HABIT_ALIAS, "sysroot"},
	{"report script", "pid", 0, VALUE, HABIT_ALIAS, "process"},
	{"report script", "tid", 0, VALUE, HABIT_ALIAS, "thread"},
	{"report script diff top", "comms", 0, VALUE, HABIT_ALIAS, "thread"},
	{"report", "children", 0, FLAG, HABIT_ALIAS, "sort=total"},
	{"report", "no-children", 0, FLAG, HABIT_ALIAS, "sort=self"},
	{"report", "percent-limit", 0, VALUE, HABIT_ALIAS, "min-percent"},
	{"report annotate", "quiet", 'q', FLAG, HABIT_IGNORED, NULL},
	{"script", "ns", 0, FLAG, HABIT_IGNORED, NULL},
	{"script", "header", 0, FLAG, HABIT_IGNORED, NULL},
	{"annotate", "source", 0, FLAG, HABIT_IGNORED, NULL},
	{"annotate", "print-line", 'l', FLAG, HABIT_IGNORED, NULL},
	{"top", "tui", 0, FLAG, HABIT_IGNORED, NULL},
	{"top", "hide_kernel_symbols", 'K', FLAG, HABIT_ALIAS, "no-kernel"},
	{"top", "stdio", 0, ADVICE("'cairn report' writes the same figures as text")},
	{"report annotate", "tui", 0, ADVICE("'cairn top FILE' is the terminal browser")},
	{"report diff top", "sort", 's', ADVICE("perf's keys are the words of --by: function for sym, module for dso, process for comm, line for srcline, thread for tid")},
	{"report", "call-graph", 'g', ADVICE("--tree callees is perf's -g caller, and --tree callers its -g callee; for -g none, leave this out")},
	{"report", "inverted", 'G', ADVICE("--tree callees starts from the outermost frames")},
	{"report", "hierarchy", 0, ADVICE("--per-thread keeps threads apart, and --by chooses the rows")},
	{"report", "threads", 'T', ADVICE("--by thread lists the threads")},
	{"report", "parent", 'p', ADVICE("--focus RE keeps the stacks that pass through a function")},
	{"report", "show-nr-samples", 'n', ADVICE("for perf's -n, use --weight samples")},
	{"report", "show-total-period", 0, ADVICE("the table always has the totals; leave this out")},
	{"report", "field-separator", 't', ADVICE("use --format csv")},
	{"report", "header", 0, ADVICE("'cairn info' describes a recording")},
	{"report script", "header-only", 'I', ADVICE("'cairn info' describes a recording")},
	{"report", "stats", 0, ADVICE("'cairn info' counts the samples")},
	{"report", "group", 0, ADVICE("--metric chooses one event, and 'cairn info' lists them")},
	{"report", "symbol-filter", 'S', ADVICE("--function NAME shows one function, and --focus RE keeps the stacks that have one")},
	{"report script", NULL, 'c', ADVICE("--thread RE or --process RE keeps those of a name")},
	{"report script annotate top", "dsos", 'd', ADVICE("--module RE keeps the stacks that pass through a module")},
	{"report script top", "max-stack", 0, ADVICE("stacks have no limit; --max-depth N keeps the outermost frames")},
	{READERS, "vmlinux", 'k', ADVICE("name the folder of the kernel's debug file with --debug-dir")},
	{READERS, "no-demangle", 0, ADVICE("names are always demangled; --full-names shows them whole")},
	{"report script", "fields", 'F', ADVICE("the columns are fixed, and include pid, tid and period; leave this out")},
	{"script", "hide-call-graph", 'G', ADVICE("'cairn report' lists the innermost functions")},
	{"script", "script", 's', ADVICE("Cairn runs no scripts; 'cairn flame' draws a flame graph, and 'cairn convert' exports")},
	{"annotate", "symbol", 's', ADVICE("give the function's name as the first argument")},
	{"annotate", "prefix", 0, ADVICE("use --source-map OLD=NEW")},
	{"annotate", "disassembler-style", 'M', ADVICE("--asm shows the instructions")},

	{"flame", "reverse", 0, FLAG, HABIT_ALIAS, "inverted"},
	{"flame", "flamechart", 0, FLAG, HABIT_ALIAS, "order=time"},
	{"flame", "colors", 0, VALUE, HABIT_ALIAS, "palette"},
	{"flame", "color", 0, VALUE, HABIT_ALIAS, "palette"},
	{"flame", "countname", 0, VALUE, HABIT_ALIAS, "count-name"},
	{"flame", "fontsize", 0, VALUE, HABIT_ALIAS, "font-size"},
	{"flame", "height", 0, VALUE, HABIT_ALIAS, "row-height"},
	{"flame", "minwidth", 0, ADVICE("--min-width takes pixels; by default nothing is left out, and a zoom draws what is narrow")},
	{"flame", "hash", 0, FLAG, HABIT_IGNORED, NULL},
	{"flame", "cp", 0, FLAG, HABIT_IGNORED, NULL},
	{0},
};

static const struct {
	const char *names, *advice;
} perf_commands[] = {
	{"stat", "Cairn samples, and does not count; 'cairn record -e EVENT -- COMMAND' gives an event's total and where it arises"},
	{"trace", "'cairn record -e \"syscalls:sys_enter_*\" -- COMMAND' records system calls with their stacks"},
	{"sched timechart", "'cairn record --off-cpu -- COMMAND' records waits, and 'cairn view' shows them on a timeline"},
	{"lock", "'cairn record --off-cpu -- COMMAND' records waits for locks"},
	{"probe", "'cairn record -e uprobe:FILE:FUNCTION' needs no probe to be set up"},
	{"ftrace", "'cairn record --calls RE -- COMMAND' times single calls"},
	{"kmem", "'cairn record --heap -- COMMAND' records a program's allocations"},
	{"mem c2c", "Cairn records no data addresses; 'cairn record -e cache-misses' finds the code that misses"},
	{"evlist buildid-list", "'cairn info FILE' lists the events, and with --format json the build ids"},
	{"archive buildid-cache", "'cairn convert perf.data --to cairn -o FILE' keeps the names, so the binaries are not needed again"},
	{"inject", "Cairn reads jitdump files by itself; go on with 'cairn report FILE'"},
	{"data export", "'cairn convert FILE --to FORMAT' writes other formats"},
	{"kvm", "'cairn record -p PID' records a virtual machine's process on the host"},
	{"test check config", "'cairn doctor' says what works here"},
	{"version", "try 'cairn --version'"},
	{"flamegraph", "try 'cairn flame'"},
	{"bench daemon iostat kallsyms kwork", "that command of perf has no counterpart"},
};
/* clang-format on */

static bool has_word(const char *words, const char *wanted)
{
	for (struct str rest = str_from(words); rest.len;)
		if (str_equal(str_next_word(&rest), str_from(wanted)))
			return true;
	return false;
}

bool habit_applies(const struct habit *habit, const char *command)
{
	return has_word(habit->commands, command);
}

const char *habit_advice(const char *command, struct str name, char letter)
{
	for (const struct habit *habit = habits; habit->commands; habit++)
		if (habit->kind == HABIT_ADVISED && habit_applies(habit, command) &&
		    ((name.len && str_equal(name, str_from(habit->name))) ||
		     (letter && letter == habit->letter)))
			return habit->text;
	return NULL;
}

const char *habit_command_advice(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(perf_commands); i++)
		if (has_word(perf_commands[i].names, name))
			return perf_commands[i].advice;
	return NULL;
}
