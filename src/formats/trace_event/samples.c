#include "formats/trace_event/samples.h"

#include "formats/import.h"

#define BEING_BUILT (NO_ID - 1)

struct stack_frame {
	uint32_t frame;	 /* the profile's; NO_ID while it is not defined */
	uint32_t parent; /* in `frames`, or NO_ID */
	uint32_t stack;	 /* the profile's; NO_ID until a sample needs it */
	bool is_cut;
};

static const struct stack_frame undefined = {.frame = NO_ID, .parent = NO_ID, .stack = NO_ID};

void event_samples_deinit(struct event_samples *samples)
{
	strset_deinit(&samples->frame_ids);
	vec_deinit(&samples->frames);
	vec_deinit(&samples->samples);
}

uint32_t event_samples_frame(struct event_samples *samples, struct str id)
{
	uint32_t index = strset_add(&samples->frame_ids, id);
	if (index == samples->frames.len)
		vec_push(&samples->frames, undefined);
	return index;
}

void event_samples_read_frames(struct event_samples *samples, struct json_reader *json,
			       struct builder *builder)
{
	json_foreach_member (json, entry) {
		uint32_t index = event_samples_frame(samples, entry.key);
		struct stack_frame defined = undefined;
		json_foreach_member (json, member) {
			if (json_key_is(&member, "name"))
				defined.frame = builder_named_frame(builder, json_read_str(json), FRAME_USER);
			else if (json_key_is(&member, "parent") && json_peek(json) != JSON_NULL)
				defined.parent = event_samples_frame(samples, json_read_str(json));
		}
		if (json_ok(json))
			samples->frames.data[index] = defined;
	}
}

/* A chain that reaches a frame without a definition, as in a file cut short, hangs under [truncated]. */
static struct error *build_stack(struct event_samples *samples, uint32_t leaf, struct builder *builder)
{
	struct stack_frame *frames = samples->frames.data;
	AUTO_VEC id_vec chain = {0};
	uint32_t at = leaf;
	for (; at != NO_ID && frames[at].stack == NO_ID && frames[at].frame != NO_ID;
	     at = frames[at].parent) {
		frames[at].stack = BEING_BUILT;
		vec_push(&chain, at);
	}
	if (at != NO_ID && frames[at].stack == BEING_BUILT)
		return error_new("stack frame %.40s is its own ancestor",
				 samples->frame_ids.items.data[at].ptr);
	if (at != NO_ID && frames[at].stack == NO_ID) {
		frames[at].stack = builder_truncated_stack(builder);
		frames[at].is_cut = true;
	}
	while (chain.len) {
		struct stack_frame *frame = &frames[vec_pop(&chain)];
		bool is_root = frame->parent == NO_ID;
		frame->stack = builder_stack(builder, is_root ? EMPTY_STACK : frames[frame->parent].stack,
					     frame->frame);
		frame->is_cut = !is_root && frames[frame->parent].is_cut;
	}
	return NULL;
}

struct error *event_samples_finish(struct event_samples *samples, const uint32_t *threads,
				   struct builder *builder)
{
	vec_foreach (waiting, &samples->samples) {
		TRY(build_stack(samples, waiting->stack, builder));
		const struct stack_frame *leaf = &samples->frames.data[waiting->stack];
		struct sample sample = *waiting;
		sample.stack = leaf->stack;
		sample.thread = threads[sample.thread];
		sample.end = leaf->is_cut ? END_CUT : END_UNKNOWN;
		import_sample(builder, sample, 0);
	}
	return NULL;
}
