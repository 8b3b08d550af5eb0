#include "profile/vocabulary.h"

const struct term stack_end_terms[STACK_END_COUNT] = {
	[END_UNKNOWN] = {"unknown", "the input does not say"},
	[END_COMPLETE] = {"complete", "reached the thread's entry"},
	[END_JOINED] = {"joined", "completed from the live process"},
	[END_KERNEL_ONLY] = {"kernel_only", "no user code was running"},
	[END_CUT] = {"cut", "cut short in the input"},
	[END_COPY_EXHAUSTED] = {"copy_exhausted", "deeper than the copy of the stack"},
	[END_UNREADABLE] = {"unreadable", "part of the stack could not be read"},
	[END_NO_RULE] = {"no_rule", "code without unwind tables whose caller could not be proved"},
	[END_NO_PROGRESS] = {"no_progress", "the unwind rules led nowhere"},
	[END_NO_MAPPING] = {"no_mapping", "an address outside all known code"},
	[END_NO_BINARY] = {"no_binary", "a binary that was not found"},
	[END_BAD_RULE] = {"bad_rule", "an unwind rule that could not be evaluated"},
	[END_DEPTH_LIMIT] = {"depth_limit", "the recorder's limit on depth"},
	[END_OTHER_CPU] = {"other_cpu", "recorded on a CPU that Cairn cannot unwind"},
	[END_NO_USER_STACK] = {"no_user_stack", "the user stack was not recorded"},
	[END_OTHER] = {"other", "a reason that only a later Cairn knows"},
};

const struct term stack_status_terms[STACK_STATUS_COUNT] = {
	[STATUS_COMPLETE] = {"complete", "complete"},
	[STATUS_JOINED] = {"joined", "joined"},
	[STATUS_TRUNCATED] = {"truncated", "truncated"},
	[STATUS_UNKNOWN] = {"unknown", "of unknown completeness"},
};

const struct term module_state_terms[MODULE_STATE_COUNT] = {
	[MODULE_UNEXAMINED] = {"unexamined", "named by the input"},
	[MODULE_DEBUG_INFO] = {"debug_info", "has debug information"},
	[MODULE_SYMBOLS] = {"symbols", "no debug information"},
	[MODULE_STRIPPED] = {"stripped", "no symbols"},
	[MODULE_MISSING] = {"missing", "file not found"},
	[MODULE_DAMAGED] = {"damaged", "file damaged"},
	[MODULE_OTHER] = {"other", "in a state that only a later Cairn knows"},
};

const struct term frame_kind_terms[FRAME_KIND_COUNT] = {
	[FRAME_USER] = {"user", "user"},       [FRAME_KERNEL] = {"kernel", "kernel"},
	[FRAME_JIT] = {"jit", "JIT"},	       [FRAME_MARKER] = {"marker", "marker"},
	[FRAME_SCRIPT] = {"script", "script"}, [FRAME_OTHER] = {"other", "other"},
};

const struct term counter_terms[COUNTER_COUNT] = {
	[COUNTER_LOST] = {"lost", "samples lost"},
	[COUNTER_THROTTLED] = {"throttled", "times the kernel throttled sampling"},
	[COUNTER_ENABLED_NS] = {"enabled_ns", "nanoseconds for which the events were enabled"},
	[COUNTER_RUNNING_NS] = {"running_ns", "nanoseconds for which they had a counter"},
	[COUNTER_THINNED] = {"thinned",
			     "samples of large stacks passed over, at random; those kept weigh more"},
	[COUNTER_FRAMES_BY_RULE] = {"frames_by_rule", "by unwind tables"},
	[COUNTER_FRAMES_BY_EXPRESSION] = {"frames_by_expression", "by DWARF expressions"},
	[COUNTER_FRAMES_BY_POINTER] = {"frames_by_pointer", "by frame pointers"},
	[COUNTER_FRAMES_BY_CHAIN] = {"frames_by_chain", "from the kernel's call chains"},
	[COUNTER_OPEN_CALLS] = {"open_calls", "calls still open at the end"},
	[COUNTER_UNMATCHED_EXITS] = {"unmatched_exits", "exits without an entry"},
	[COUNTER_MISMATCHED_EXITS] = {"mismatched_exits", "exits that did not match the innermost call"},
	[COUNTER_LOST_EVENTS] = {"lost_events", "events lost by the tracer"},
	[COUNTER_FRAMES_BY_INSTRUCTIONS] = {"frames_by_instructions", "by reading instructions"},
	[COUNTER_SAMPLED_NS] = {"sampled_time_ns", "nanoseconds of CPU time that the samples stand for"},
	[COUNTER_SKIPPED] = {"skipped", "ticks of the clock that passed without a sample"},
	[COUNTER_NEW_TASKS] = {"new_tasks", "threads and processes started while sampling per task"},
	[COUNTER_LOST_RECORDS] = {"lost_records", "records of mappings, processes or waits lost"},
};
