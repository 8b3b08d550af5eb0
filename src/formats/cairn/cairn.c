/* The row of the .cairn format, and the writing of a view as a profile of its own. */
#include "formats/cairn/folder.h"
#include "formats/cairn/layout.h"
#include "formats/cairn/reader.h"
#include "formats/cairn/writer.h"
#include "profile/heap.h"

static enum fit sniff(struct str head)
{
	return str_starts_with(head, CAIRN_MAGIC) ? FIT_CERTAIN : FIT_NONE;
}

static struct error *read_file_or_folder(const struct source *source, struct builder *builder)
{
	return source->input ? cairn_read(source, builder, NULL)
			     : folder_read(source->path, source->options, builder);
}

/* Borrows the tables of the view's profile, and owns only its samples, calls and edges. */
static void excerpt_deinit(struct profile *excerpt)
{
	vec_deinit(&excerpt->samples);
	vec_deinit(&excerpt->calls);
	vec_deinit(&excerpt->freed_blocks);
	vec_deinit(&excerpt->edges);
}

/* Flushes when enough has gathered, so that the excerpt never holds a second copy of a large profile. */
static struct error *flush_batch(struct cairn_writer *writer, struct profile *excerpt)
{
	if (excerpt->samples.len + excerpt->calls.len < MOST_CHUNK_ROWS)
		return NULL;
	TRY(cairn_writer_flush(writer, excerpt));
	excerpt->samples.len = excerpt->calls.len = 0;
	return NULL;
}

static struct error *write_samples(const struct view *view, struct cairn_writer *writer,
				   struct profile *excerpt)
{
	vec_foreach (whole, &view->profile->samples) {
		struct sample sample = *whole;
		sample.stack = view_sample_stack(view, whole);
		view_clip_sample(view, &sample);
		if (sample.stack != NO_ID && (!view->options.metric || sample.metric == view->metric))
			vec_push(&excerpt->samples, sample);
		else
			excerpt->cpu_time_ns = 0; /* a part of the samples cannot be held to it */
		TRY(flush_batch(writer, excerpt));
	}
	return NULL;
}

static struct error *write_calls(const struct view *view, struct cairn_writer *writer,
				 struct profile *excerpt)
{
	const struct view_options *options = &view->options;
	if (!view->profile->calls.len || (options->metric && !view->is_trace))
		return NULL;
	if (options->focus.len || options->ignore.len || options->modules.len || view->has_windows ||
	    options->fold_recursion)
		return error_usage(
			"a trace cannot be saved under --focus, --ignore, --module, --slower-than or "
			"--fold-recursion, which "
			"would leave calls without their callers; give these when viewing it");
	vec_foreach (whole, &view->profile->calls) {
		struct call call = *whole;
		call.stack = view->stack_of[whole->stack];
		if (view->keeps_call[whole->stack] && view_clip_call(view, &call))
			vec_push(&excerpt->calls, call);
		TRY(flush_batch(writer, excerpt));
	}
	return NULL;
}

/* They belong to the live bytes. */
static void copy_freed_blocks(const struct view *view, struct profile *excerpt)
{
	if (view->metric == NO_ID ||
	    (view->options.metric && strcmp(view->metric_name, METRIC_LIVE_BYTES) != 0))
		return;
	vec_foreach (whole, &view->profile->freed_blocks) {
		struct freed_block block = *whole;
		struct sample sample = freed_block_sample(whole, view->metric);
		if (block.bytes && (block.stack = view_sample_stack(view, &sample)) != NO_ID)
			vec_push(&excerpt->freed_blocks, block);
	}
}

static struct error *write_view(const struct view *view, const struct write_options *options, FILE *out)
{
	(void)options;
	const struct profile *profile = view->profile;
	SCOPED(excerpt_deinit) struct profile excerpt = *profile;
	excerpt.stacks = *view->stacks;
	memset(&excerpt.samples, 0, sizeof excerpt.samples);
	memset(&excerpt.calls, 0, sizeof excerpt.calls);
	memset(&excerpt.freed_blocks, 0, sizeof excerpt.freed_blocks);
	memset(&excerpt.edges, 0, sizeof excerpt.edges);
	AUTO(cairn_writer_destroy) struct cairn_writer *writer = cairn_writer_create(out);
	TRY(write_samples(view, writer, &excerpt));
	TRY(write_calls(view, writer, &excerpt));
	copy_freed_blocks(view, &excerpt);
	if (profile->edges.len && (view->stacks != &profile->stacks || view->total != view->unfiltered_total))
		return error_usage(
			"a call graph without stacks cannot be saved under filters, since its exact "
			"totals would no longer fit; give them when viewing it");
	vec_append(&excerpt.edges, profile->edges.data, profile->edges.len);
	return cairn_writer_finish(writer, &excerpt);
}

const struct format cairn_format = {
	.name = "cairn",
	.description = "Cairn's own file",
	.is_binary = true,
	.sniff = sniff,
	.sniff_folder = folder_sniff,
	.read = read_file_or_folder,
	.writes_all_metrics = true,
	.write = write_view,
};
