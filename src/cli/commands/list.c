#include <fnmatch.h>

#include "capture/events/event_list.h"
#include "cli/common/pager.h"
#include "cli/usage/command.h"

enum { NAME_WIDTH = 32 };

static const struct {
	const char *word, *long_word; /* perf's */
	const char *title;
} families[EVENT_FAMILY_COUNT] = {
	[FAMILY_SOFTWARE] = {"sw", "software", "Software events"},
	[FAMILY_HARDWARE] = {"hw", "hardware", "Hardware events"},
	[FAMILY_CPU_MODEL] = {"pfm", "pmu", "Events of this CPU model, by libpfm4"},
	[FAMILY_TRACEPOINT] = {"tp", "tracepoint", "Tracepoints"},
};

static const struct example examples[] = {
	{"cairn list", "List all the events that work for you here."},
	{"sudo cairn list 'sched:*'", "List the scheduler's tracepoints."},
	{0},
};

/* EVENT_FAMILY_COUNT if the word is a pattern. */
static enum event_family family_named(const char *word)
{
	enum event_family family = 0;
	while (family < EVENT_FAMILY_COUNT && strcmp(word, families[family].word) != 0 &&
	       strcmp(word, families[family].long_word) != 0)
		family++;
	return family;
}

static bool names_family(const struct invocation *invocation, enum event_family family)
{
	for (const char *const *word = invocation->arguments; *word; word++)
		if (family_named(*word) == family)
			return true;
	return !invocation->argument_count;
}

static bool names_event(const struct invocation *invocation, const char *name)
{
	for (const char *const *word = invocation->arguments; *word; word++)
		if (family_named(*word) == EVENT_FAMILY_COUNT &&
		    (strcasestr(name, *word) || fnmatch(*word, name, FNM_CASEFOLD) == 0))
			return true;
	return false;
}

/* Gives whether it wrote anything. */
static bool write_family(const struct invocation *invocation, enum event_family family, bool is_first,
			 FILE *out)
{
	SCOPED(event_list_deinit) struct event_list list = {0};
	AUTO(error_destroy) struct error *err = event_list_add(&list, family);
	bool is_whole = names_family(invocation, family);
	size_t kept = 0;
	vec_foreach (event, &list.events)
		if (is_whole || names_event(invocation, event->name))
			list.events.data[kept++] = *event;
	list.events.len = kept;
	if (!kept && !is_whole)
		return false;
	fprintf(out, "%s%s\n", is_first ? "" : "\n", families[family].title);
	if (err)
		fprintf(out, "  None: %.*s\n", (int)strcspn(err->message, "\n"), err->message);
	vec_foreach (event, &list.events)
		fprintf(out, "  %-*s%s%s\n", *event->remark ? NAME_WIDTH : 0, event->name,
			*event->remark ? " " : "", event->remark);
	return true;
}

static struct error *run(struct invocation *invocation)
{
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, NULL));
	SCOPED(pager_deinit) struct pager pager;
	pager_init(&pager, &output, !invocation->avoids_pager);
	bool found = false;
	for (enum event_family family = 0; family < EVENT_FAMILY_COUNT; family++)
		found |= write_family(invocation, family, !found, output.file);
	if (!found)
		return error_new("no event that you can record here matches '%s'%s", invocation->arguments[0],
				 geteuid() != 0 ? "; tracepoints need sudo" : "");
	return output_commit(&output);
}

const struct command list_command = {
	.name = "list",
	.summary = "list the events that can be recorded here",
	.arguments = "[PATTERN...]",
	.description = "Lists the names that 'cairn record -e' takes for this user on this machine. A "
		       "PATTERN is a part "
		       "of a name, a wildcard, or one of the kinds sw, hw, pmu and tracepoint.\n\n"
		       "Any function can be an event too, as uprobe:FILE:FUNCTION or kprobe:FUNCTION.",
	.examples = examples,
	.may_record = true,
	.run = run,
};
