#include "formats/aggregations/listing.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "formats/printed_frame.h"

void listing_deinit(struct listing *listing)
{
	strset_deinit(&listing->texts);
	vec_deinit(&listing->range_of_text);
	vec_deinit(&listing->built);
	vec_deinit(&listing->frames);
}

static struct error *at_line(const struct listing *listing, struct error *err)
{
	return error_wrap(err, "%s:%" PRIu64, listing->source->path,
			  input_line_number(listing->source->input));
}

struct error *listing_add_frame(struct listing *listing, struct str text)
{
	uint32_t id = strset_add(&listing->texts, text);
	if (id == listing->range_of_text.len) {
		struct printed_frame printed = {0};
		listing->parse(text, &printed);
		uint32_t first = (uint32_t)listing->built.len;
		printed_frame_build(&printed, listing->source->options->addresses, listing->builder,
				    &listing->built);
		vec_push(&listing->range_of_text,
			 (struct frame_range){first, (uint32_t)listing->built.len - first});
	}
	struct frame_range range = listing->range_of_text.data[id];
	while (range.count--)
		vec_push(&listing->frames, listing->built.data[range.first + range.count]);
	if (listing->frames.len <= MAX_STACK_DEPTH)
		return NULL;
	return at_line(listing, error_new("the stack is deeper than the limit of %" PRIu32 " frames",
					  MAX_STACK_DEPTH));
}

struct error *listing_add_sample(struct listing *listing, struct str metric, uint32_t thread,
				 struct str count)
{
	struct builder *builder = listing->builder;
	uint32_t id = listing->wait_unit ? builder_span_metric(builder, metric, 0)
					 : builder_metric(builder, metric, STR("samples"), METRIC_COUNTED);
	struct sample sample = sample_untimed(id, EMPTY_STACK, 0);
	if (!str_to_fixed(count, builder->profile->metrics.data[id].decimals, &sample.weight) ||
	    __builtin_mul_overflow(sample.weight, listing->wait_unit ?: 1, &sample.weight))
		return at_line(listing,
			       error_new("the count %.*s is too large", STR_ARG(str_head(count, 40))));
	while (listing->frames.len)
		sample.stack = builder_stack(builder, sample.stack, vec_pop(&listing->frames));
	sample.thread = thread;
	builder_add_sample(builder, sample);
	return NULL;
}

void listing_finish(struct listing *listing)
{
	stray_lines_warn(&listing->strays, listing->builder, listing->source->path,
			 "part of a stack with a count");
	if (listing->frames.len)
		builder_warn(listing->builder, "%s: cut short: the last stack has no count, and is left out",
			     listing->source->path);
}

bool listing_is_count(struct str text)
{
	str_strip_prefix(&text, STR("-"));
	for (size_t i = 0; i < text.len; i++)
		if (!char_is_digit(text.ptr[i]))
			return false;
	return text.len > 0;
}

bool frame_is_kernel_entry(const struct profile *profile, uint32_t frame)
{
	static const char *const starts[] = {
		"entry_SYS", "entry_INT80",	  "asm_",	    "ret_from_fork",	    "el0t_",
		"el0_",	     "secondary_startup", "common_startup", "__secondary_switched", "system_call"};
	const struct function *function = &profile->functions.data[profile->frames.data[frame].function];
	for (size_t i = 0; i < ARRAY_LEN(starts); i++)
		if (str_starts_with(profile_str(profile, function->name), str_from(starts[i])))
			return true;
	return false;
}

void listing_mark_kernel(struct listing *listing, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct frame frame = listing->builder->profile->frames.data[listing->frames.data[i]];
		frame.kind = FRAME_KERNEL;
		listing->frames.data[i] = builder_frame(listing->builder, frame);
	}
}
