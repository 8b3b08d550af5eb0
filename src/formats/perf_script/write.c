#include "formats/perf_script/write.h"

#include <inttypes.h>

#include "base/clock.h"
#include "formats/export.h"
#include "formats/printed_frame.h"
#include "profile/labels.h"

enum { FLUSH_BYTES = 256 << 10 };

struct writer {
	const struct view *view;
	FILE *out;
	char *event;
	struct strbuf text;
	id_vec frames;
	uint32_t chain_stack; /* the last, whose text is in `chain` */
	struct strbuf chain;
};

static void writer_deinit(struct writer *writer)
{
	free(writer->event);
	strbuf_deinit(&writer->text);
	vec_deinit(&writer->frames);
	strbuf_deinit(&writer->chain);
}

static const char *module_of(const struct profile *profile, const struct frame *frame)
{
	uint32_t path = profile->modules.data[profile->functions.data[frame->function].module].path;
	return path			     ? profile_string(profile, path)
	       : frame->kind == FRAME_KERNEL ? "[kernel.kallsyms]"
					     : UNKNOWN_NAME;
}

/* As in perf, an inlined frame has the address of the frame that holds it, and a chain that could not be
 * completed ends in an address of all ones. */
static void make_chain(struct writer *writer, uint32_t stack)
{
	const struct view *view = writer->view;
	const struct frame *frames = view->profile->frames.data;
	stacks_frames(view->stacks, stack, &writer->frames);
	writer->chain_stack = stack;
	writer->chain.len = 0;
	for (size_t i = writer->frames.len, holder = i; i--;) {
		const struct frame *frame = &frames[writer->frames.data[i]];
		for (holder = MIN(holder, i); holder && frames[writer->frames.data[holder]].inlined;)
			holder--;
		struct str name = view->symbols.data[view_frame_symbol(view, writer->frames.data[i])].name;
		/* Readers remove one offset, and that of a frame without a name, "app+0x1c", must stay. */
		const char *offset = symbol_without_offset(name).len < name.len ? "+0x0" : "";
		bool is_cut = !i && str_equal(name, STR(TRUNCATED_NAME));
		strbuf_printf(&writer->chain, "\t%16" PRIx64 " %.*s%s (%s)\n",
			      is_cut ? UINT64_MAX : frames[writer->frames.data[holder]].address,
			      STR_ARG(name), offset,
			      holder < i ? "inlined" : module_of(view->profile, frame));
	}
}

/* FlameGraph's script reads the period only if nothing follows the event, so fields go with a period of 1. */
static void add_fields(struct writer *writer, const struct sample *sample)
{
	const struct profile *profile = writer->view->profile;
	const struct label_set *set = &profile->label_sets.data[sample->labels];
	for (uint32_t i = 0; i < set->len; i++) {
		const struct label *label = &profile->labels.data[set->first + i];
		strbuf_printf(&writer->text, " %s=", profile_string(profile, label->name));
		label_add_value(&writer->text, profile, label);
	}
}

/* `sample` has the view's stack. */
static struct error *write_sample(struct writer *writer, const struct sample *sample, cost_t cost)
{
	const struct profile *profile = writer->view->profile;
	const struct thread *thread = &profile->threads.data[sample->thread];
	if (cost < 0)
		return export_negative_error("perf-script");
	cost_t period = writer->view->decimals ? (cost + FRACTION_SCALE / 2) / FRACTION_SCALE : cost;
	if (!period)
		return NULL;
	struct strbuf *text = &writer->text;
	uint32_t name = thread->name ?: thread->process_name;
	int64_t tid = MAX(thread->tid, 0), time = MAX(sample->time, 0);
	strbuf_printf(text, "%s %5" PRId64 "/%-5" PRId64, name ? profile_string(profile, name) : UNKNOWN_NAME,
		      thread->pid == NO_PID ? tid : thread->pid, tid);
	if (sample->cpu != NO_CPU)
		strbuf_printf(text, " [%03u]", (unsigned)sample->cpu);
	strbuf_printf(text, " %5" PRId64 ".%09" PRId64 ": %10s %s:", time / NS_PER_SECOND,
		      time % NS_PER_SECOND, cost_text(period, 0).digits, writer->event);
	if (period == 1)
		add_fields(writer, sample);
	if (sample->stack != writer->chain_stack)
		make_chain(writer, sample->stack);
	strbuf_add_char(text, '\n');
	strbuf_add(text, strbuf_str(&writer->chain));
	strbuf_add_char(text, '\n');
	if (text->len >= FLUSH_BYTES) {
		fwrite(text->data, 1, text->len, writer->out);
		text->len = 0;
	}
	return NULL;
}

static int compare_times(const void *left, const void *right, void *context)
{
	const struct sample *samples = context;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	return COMPARE(samples[a].time, samples[b].time) ?: COMPARE(a, b);
}

static struct error *write_samples(struct writer *writer)
{
	const struct view *view = writer->view;
	struct sample *samples = view->profile->samples.data;
	AUTO_VEC VEC(size_t) order = {0};
	for (size_t i = 0; i < view->profile->samples.len; i++)
		if (samples[i].metric == view->metric && view_sample_stack(view, &samples[i]) != NO_ID)
			vec_push(&order, i);
	vec_sort(&order, compare_times, samples);
	vec_foreach (index, &order) {
		struct sample sample = samples[*index];
		sample.stack = view_sample_stack(view, &sample);
		TRY(write_sample(writer, &sample, view_sample_cost(view, &samples[*index])));
	}
	return NULL;
}

/* A trace has no samples, so each thread and stack becomes one. */
static struct error *write_tallies(struct writer *writer)
{
	vec_foreach (tally, &writer->view->tallies) {
		struct sample sample = sample_untimed(0, tally->stack, 0);
		sample.thread = tally->thread;
		TRY(write_sample(writer, &sample, tally->self));
	}
	return NULL;
}

struct error *script_write(const struct view *view, const struct write_options *options, FILE *out)
{
	(void)options;
	const char *event = view->options.weighting == WEIGHT_VALUE && *view->metric_name ? view->metric_name
											  : view->unit;
	SCOPED(writer_deinit) struct writer writer = {.view = view, .out = out, .event = xstrdup(event)};
	for (char *blank; (blank = strchr(writer.event, ' '));)
		*blank = '_';
	TRY(view->is_trace ? write_tallies(&writer) : write_samples(&writer));
	fwrite(strbuf_str(&writer.text).ptr, 1, writer.text.len, out);
	return NULL;
}
