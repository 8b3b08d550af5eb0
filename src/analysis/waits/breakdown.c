#include "analysis/waits/breakdown.h"

#include "analysis/view/metrics.h"
#include "profile/building/call_nesting.h"
#include "profile/labels.h"

enum { LEAST_SHARE = 20 };

static uint32_t find_clock(const struct profile *profile)
{
	for (uint32_t i = 0; i < profile->metrics.len; i++) {
		const struct metric *metric = &profile->metrics.data[i];
		if (metric->kind == METRIC_SAMPLED && !(metric->traits & (METRIC_SPAN | METRIC_LEVEL)) &&
		    str_equal(profile_str(profile, metric->unit), STR(UNIT_NANOSECONDS)))
			return i;
	}
	return NO_ID;
}

static const struct sample *sample_at(const struct breakdown *breakdown, size_t position)
{
	return &breakdown->view->profile->samples.data[breakdown->samples.data[position]];
}

/* At one time a waker comes last, so that a walk back in time meets it before the wait that it ended. */
static int compare_samples(const void *left, const void *right, void *context)
{
	const struct breakdown *breakdown = context;
	const struct sample *samples = breakdown->view->profile->samples.data;
	const struct sample *a = &samples[*(const uint32_t *)left], *b = &samples[*(const uint32_t *)right];
	const int verdicts[] = {COMPARE(breakdown->owners[a->thread], breakdown->owners[b->thread]),
				COMPARE(a->time, b->time),
				COMPARE(a->metric == breakdown->wakers, b->metric == breakdown->wakers)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

void breakdown_init(struct breakdown *breakdown, const struct view *view)
{
	const struct profile *profile = view->profile;
	*breakdown = (struct breakdown){.view = view,
					.places = own_places(view),
					.owners = profile_thread_owners(profile),
					.clock = find_clock(profile),
					.waits = metric_find(profile, METRIC_OFF_CPU),
					.wakers = metric_find(profile, METRIC_WAKER),
					.blame = metric_find(profile, METRIC_LOCK_BLAME)};
	for (uint32_t i = 0; i < profile->samples.len; i++) {
		const struct sample *sample = &profile->samples.data[i];
		uint32_t metric = sample->metric;
		if (sample->time != NO_TIME && sample->weight > 0 &&
		    (metric == breakdown->clock || metric == breakdown->waits ||
		     metric == breakdown->wakers || metric == breakdown->blame))
			vec_push(&breakdown->samples, i);
	}
	vec_sort(&breakdown->samples, compare_samples, breakdown);
}

void breakdown_deinit(struct breakdown *breakdown)
{
	vec_deinit(&breakdown->parts);
	free(breakdown->places);
	free(breakdown->owners);
	vec_deinit(&breakdown->samples);
	vec_deinit(&breakdown->causes);
	stacks_deinit(&breakdown->paths);
	vec_deinit(&breakdown->times);
	vec_deinit(&breakdown->frames);
}

static uint32_t shown_stack(const struct breakdown *breakdown, uint32_t stack)
{
	return breakdown->view->stack_of[stack] == NO_ID ? EMPTY_STACK : breakdown->view->stack_of[stack];
}

/* Adds time to the frames of `stack`, one of the view's, that follow the span's function. */
static void add_time(struct breakdown *breakdown, const struct long_span *span, struct span_cause cause,
		     uint32_t stack, cost_t time)
{
	const struct view *view = breakdown->view;
	uint32_t index = 0;
	while (index < breakdown->causes.len &&
	       memcmp(&breakdown->causes.data[index], &cause, sizeof cause) != 0)
		index++;
	if (index == breakdown->causes.len)
		vec_push(&breakdown->causes, cause);
	id_vec *frames = &breakdown->frames;
	stacks_frames(view->stacks, stack, frames);
	while (frames->len && view->profile->frames.data[vec_last(frames)].kind == FRAME_KERNEL)
		frames->len--;
	size_t own = 0;
	while (own < frames->len && view_frame_symbol(view, frames->data[own]) != span->symbol)
		own++;
	/* After a tail call, or in a truncated stack, its frame is not there. */
	size_t first = own < frames->len ? own + 1 : frames->len - (frames->len > 0);
	uint32_t path = stacks_add(&breakdown->paths, EMPTY_STACK, index);
	for (size_t i = first; span->call != NO_ID && i < frames->len; i++)
		path = stacks_add(&breakdown->paths, path, view_frame_symbol(view, frames->data[i]));
	vec_resize(&breakdown->times, breakdown->paths.len, 0);
	breakdown->times.data[path] += time;
}

static uint32_t label_of(const struct profile *profile, const struct sample *sample, const char *name)
{
	const struct label *label = label_find(profile, sample->labels, label_name(profile, name));
	return label ? label->text : 0;
}

/* The waker at `position`; but of a wait for a lock, the holder with the most blame, who may have woken
 * another. */
static struct span_cause cause_of_wait(const struct breakdown *breakdown, size_t first, size_t position)
{
	const struct profile *profile = breakdown->view->profile;
	const struct sample *waker = sample_at(breakdown, position), *holder = NULL;
	while (position-- > first && waker->time - sample_at(breakdown, position)->time < waker->weight) {
		const struct sample *sample = sample_at(breakdown, position);
		if (sample->metric == breakdown->blame && (!holder || sample->weight > holder->weight))
			holder = sample;
	}
	const struct sample *cause = holder ? holder : waker;
	return (struct span_cause){
		.waker = own_symbol(breakdown->view, breakdown->places, shown_stack(breakdown, cause->stack)),
		.waker_thread = label_of(profile, cause, holder ? LABEL_HOLDER : LABEL_WAKER),
		.lock = label_of(profile, cause, LABEL_LOCK)};
}

/* Gives their total. */
static int64_t add_waits(struct breakdown *breakdown, const struct long_span *span, size_t first, size_t end)
{
	const struct view *view = breakdown->view;
	const struct profile *profile = view->profile;
	const struct sample *waker = NULL;
	struct span_cause woken = {0};
	int64_t total = 0;
	for (size_t i = end; i-- > first;) {
		const struct sample *sample = sample_at(breakdown, i);
		if (sample->metric == breakdown->wakers) {
			waker = sample;
			woken = cause_of_wait(breakdown, first, i);
		}
		if (sample->metric != breakdown->waits)
			continue;
		const struct frame *marker = &profile->frames.data[profile->stacks.data[sample->stack].frame];
		struct own_place place = breakdown->places[shown_stack(breakdown, sample->stack)];
		struct span_cause cause = {.kind = PART_PREEMPTED};
		if (!str_equal(profile_str(profile, profile->functions.data[marker->function].name),
			       STR(PREEMPTED_NAME))) {
			cause = waker && waker->time - sample->time < waker->weight ? woken
										    : (struct span_cause){0};
			cause.kind = PART_BLOCKED;
			cause.callee = view_frame_symbol(view, view->stacks->data[place.callee].frame);
		}
		int64_t time = MIN(MIN(sample->weight, sample->time - span->start), span->duration - total);
		add_time(breakdown, span, cause, place.function, time);
		total += time;
	}
	return total;
}

/* Divides `time` among the clock's samples, and gives what that leaves. */
static int64_t add_samples(struct breakdown *breakdown, const struct long_span *span, size_t first,
			   size_t end, int64_t time)
{
	cost_t all = 0;
	for (size_t i = first; i < end; i++)
		all += sample_at(breakdown, i)->metric == breakdown->clock ? sample_at(breakdown, i)->weight
									   : 0;
	for (size_t i = first; i < end; i++) {
		const struct sample *sample = sample_at(breakdown, i);
		if (sample->metric != breakdown->clock || !all)
			continue;
		int64_t share = (int64_t)((cost_t)time * sample->weight / all);
		add_time(breakdown, span, (struct span_cause){.kind = PART_RAN},
			 shown_stack(breakdown, sample->stack), share);
		time -= share;
		all -= sample->weight;
	}
	return time;
}

static void add_inner_calls(struct breakdown *breakdown, const struct long_span *span)
{
	const struct view *view = breakdown->view;
	const struct call *calls = view->profile->calls.data;
	for (size_t i = span->call + 1; i < view->profile->calls.len; i++) {
		if (calls[i].thread != span->thread)
			continue;
		if (calls[i].start >= span->start + span->duration)
			return;
		struct span_cause ran = {.kind = PART_RAN};
		add_time(breakdown, span, ran, shown_stack(breakdown, calls[i].stack), calls[i].duration);
		add_time(breakdown, span, ran, shown_stack(breakdown, view->enclosing[calls[i].stack]),
			 -calls[i].duration);
	}
}

static int compare_parts(const void *left, const void *right, void *context)
{
	(void)context;
	const struct span_part *a = left, *b = right;
	return a->duration != b->duration ? COMPARE(b->duration, a->duration) : COMPARE(a->path, b->path);
}

/* A path with too little of its cause's time passes it to its caller. */
static void gather_parts(struct breakdown *breakdown)
{
	const struct stack *paths = breakdown->paths.data;
	cost_t *times = breakdown->times.data;
	AUTO(free) uint32_t *cause_of = xcalloc(breakdown->paths.len, sizeof *cause_of);
	AUTO(free) cost_t *of_cause = xcalloc(breakdown->causes.len, sizeof *of_cause);
	for (size_t i = 1; i < breakdown->paths.len; i++) {
		cause_of[i] = paths[i].parent == EMPTY_STACK ? paths[i].frame : cause_of[paths[i].parent];
		of_cause[cause_of[i]] += times[i];
	}
	for (uint32_t i = (uint32_t)breakdown->paths.len; i-- > 1;) {
		if (paths[i].parent != EMPTY_STACK && times[i] * LEAST_SHARE < of_cause[cause_of[i]])
			times[paths[i].parent] += times[i];
		else if (times[i] > 0)
			vec_push(&breakdown->parts,
				 (struct span_part){(int64_t)times[i], breakdown->causes.data[cause_of[i]],
						    i});
	}
	vec_sort(&breakdown->parts, compare_parts, NULL);
}

/* The position of the owner's first sample after `time`. */
static size_t position_after(const struct breakdown *breakdown, uint32_t owner, int64_t time)
{
	return PARTITION_POINT(i, breakdown->samples.len,
			       breakdown->owners[sample_at(breakdown, i)->thread] < owner ||
				       (breakdown->owners[sample_at(breakdown, i)->thread] == owner &&
					sample_at(breakdown, i)->time <= time));
}

void breakdown_explain(struct breakdown *breakdown, const struct long_span *span)
{
	breakdown->parts.len = breakdown->causes.len = breakdown->times.len = 0;
	stacks_deinit(&breakdown->paths);
	stacks_init(&breakdown->paths);
	uint32_t owner = breakdown->owners[span->thread];
	size_t first = position_after(breakdown, owner, span->start),
	       end = position_after(breakdown, owner, span->start + span->duration);
	int64_t running = span->duration - add_waits(breakdown, span, first, end);
	add_time(breakdown, span, (struct span_cause){.kind = PART_RAN}, EMPTY_STACK,
		 add_samples(breakdown, span, first, end, running));
	if (!breakdown->samples.len && span->call != NO_ID)
		add_inner_calls(breakdown, span);
	gather_parts(breakdown);
}

void breakdown_path(const struct breakdown *breakdown, const struct span_part *part, id_vec *symbols)
{
	stacks_frames(&breakdown->paths, part->path, symbols);
	memmove(symbols->data, symbols->data + 1, --symbols->len * sizeof *symbols->data);
}
