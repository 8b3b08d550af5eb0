#include <inttypes.h>

#include "base/clock.h"
#include "cli/messages.h"
#include "cli/push/queue.h"
#include "cli/usage/command.h"

#define PATIENCE_NS (30 * NS_PER_SECOND)

struct settings {
	struct push_options push;
	bool again;
};

static const struct option_row options[] = {
	{"to", 0, PUSH_PROTOCOLS, OPTION_TEXT, offsetof(struct settings, push.protocol),
	 "The server's protocol."},
	PUSH_OPTION_ROWS(offsetof(struct settings, push)),
	{"again", 0, NULL, OPTION_FLAG, offsetof(struct settings, again),
	 "Also send the files of a folder that this server has had."},
	{0},
};

static const struct example examples[] = {
	{"cairn push profile.cairn --to pyroscope --url http://localhost:4040", "Send one recording."},
	{"cairn push profiles --to otlp --url https://collector:4318 --token-file token",
	 "Send those files of a folder that the server has not had."},
	{0},
};

static struct error *failure(struct sender *sender)
{
	return error_new("cannot push to %s: %s", sender->endpoint.shown_url, strbuf_cstr(&sender->reason));
}

static struct error *push_profile(struct sender *sender, const struct invocation *invocation)
{
	struct profile_options shared = *invocation->shared;
	shared.uses_all_metrics = true;
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, &shared, invocation->arguments, invocation->argument_count));
	enum outcome outcome;
	uint64_t rows_sent = 0, before;
	int64_t deadline = monotonic_ns() + PATIENCE_NS;
	do {
		before = rows_sent;
		outcome = sender_send(sender, opened.view, &rows_sent);
		deadline = rows_sent > before ? monotonic_ns() + PATIENCE_NS : deadline;
	} while (outcome == UNAVAILABLE && wait_to_retry(sender, deadline));
	if (outcome != DELIVERED)
		return failure(sender);
	if (sender->reason.len)
		say("warning: %s: %s", sender->endpoint.shown_url, strbuf_cstr(&sender->reason));
	if (rows_sent)
		say("pushed %s to %s", opened.name, sender->endpoint.shown_url);
	else
		say("%s has no samples to push", opened.name);
	return NULL;
}

static void forget_deliveries(struct journal *journal)
{
	vec_foreach (name, &journal->names.items)
		journal_note_sent(journal, name->ptr, 0);
}

static struct error *push_folder(struct sender *sender, const struct invocation *invocation, bool again)
{
	SCOPED(queue_deinit) struct queue queue;
	queue_init(&queue, invocation->arguments[0], invocation->shared, sender);
	if (again)
		forget_deliveries(&queue.journal);
	enum outcome outcome = queue_send_patiently(&queue, PATIENCE_NS);
	const struct push_counts *counts = &queue.counts;
	if (!counts->delivered && !counts->rejected && !counts->waiting)
		say("%s has had every finished file of %s; --again sends them once more",
		    sender->endpoint.shown_url, queue.folder);
	else
		say("pushed %" PRIu64 " file%s to %s; %" PRIu64 " rejected, %" PRIu64 " waiting, %" PRIu64
		    " dropped",
		    counts->delivered, counts->delivered == 1 ? "" : "s", sender->endpoint.shown_url,
		    counts->rejected, counts->waiting, queue.journal.dropped);
	if (outcome != DELIVERED)
		return failure(sender);
	return counts->rejected || counts->waiting ? error_new("not all of %s was delivered", queue.folder)
						   : NULL;
}

static struct error *run(struct invocation *invocation)
{
	const struct settings *settings = invocation->settings;
	if (!settings->push.protocol)
		return error_usage("--to must name the server's protocol: otlp or pyroscope");
	SCOPED(sender_deinit) struct sender sender;
	TRY(sender_init(&sender, &settings->push));
	/* A selection from a folder is a profile like any other, and leaves the folder's journal alone. */
	bool is_folder = invocation->argument_count == 1 && !view_options_select(&invocation->shared->view) &&
			 folder_sniff(invocation->arguments[0]) != FIT_NONE;
	return is_folder ? push_folder(&sender, invocation, settings->again)
			 : push_profile(&sender, invocation);
}

const struct command push_command = {
	.name = "push",
	.summary = "send profiles to an OpenTelemetry or Pyroscope server",
	.arguments = "[FILE|DIR] --to otlp|pyroscope --url URL",
	.description = "Sends a profile with its names, summed by minute, service and container. Of a folder "
		       "it sends each finished "
		       "file that this server has not had, and notes that in the folder.\n\n"
		       "Tokens and headers come from files or the environment, never from the command line. "
		       "Proxies come from "
		       "https_proxy and no_proxy, and for otlp the OTEL_EXPORTER_OTLP_* variables apply. The "
		       "exit status is 1 "
		       "unless all was delivered.",
	.examples = examples,
	.options = options,
	.settings_size = sizeof(struct settings),
	.reads_profiles = true,
	.run = run,
};
