#include "formats/speedscope/document.h"

#include <inttypes.h>

#include "formats/import.h"

void speedscope_document_deinit(struct speedscope_document *document)
{
	vec_foreach (profile, &document->profiles) {
		vec_deinit(&profile->samples);
		vec_deinit(&profile->events);
		strbuf_deinit(&profile->weights);
		strbuf_deinit(&profile->times);
		strbuf_deinit(&profile->end);
	}
	vec_deinit(&document->profiles);
	vec_deinit(&document->frames);
	stacks_deinit(&document->stacks);
}

static void parse_frame(struct speedscope_document *document, struct json_reader *json,
			struct builder *builder)
{
	uint32_t name = 0, file = 0, line = 0;
	json_foreach_member (json, member) {
		if (json_key_is(&member, "name"))
			name = builder_string(builder, json_read_str(json));
		else if (json_key_is(&member, "file"))
			file = builder_string(builder, json_read_str(json));
		else if (json_key_is(&member, "line"))
			line = line_or_zero(json_read_int(json));
	}
	if (json_ok(json))
		vec_push(&document->frames,
			 import_script_frame(builder,
					     name ? name : builder_string(builder, STR("(anonymous)")), file,
					     line));
}

static uint32_t parse_frame_number(struct json_reader *json)
{
	int64_t number = json_read_int(json);
	if (number < 0 || number >= NO_ID)
		json_fail(json, "there is no frame %" PRId64, number);
	return (uint32_t)number;
}

static void parse_amount(struct json_reader *json, struct strbuf *amounts)
{
	if (json_peek(json) != JSON_NUMBER) {
		json_skip(json);
		json_fail(json, "expected a number");
		return;
	}
	strbuf_add(amounts, json_read_str(json));
	strbuf_add_char(amounts, ' ');
}

static void parse_sample(struct speedscope_profile *profile, struct stacks *stacks, struct json_reader *json)
{
	uint32_t stack = EMPTY_STACK;
	json_foreach_element (json)
		stack = stacks_add(stacks, stack, parse_frame_number(json));
	if (json_ok(json))
		vec_push(&profile->samples, stack);
}

static void parse_event(struct speedscope_profile *profile, struct json_reader *json)
{
	struct speedscope_event event = {.frame = NO_ID};
	size_t times_before = profile->times.len;
	bool has_type = false;
	json_foreach_member (json, member) {
		if (json_key_is(&member, "type")) {
			struct str type = json_read_str(json);
			event.opens = str_equal(type, STR("O"));
			has_type = event.opens || str_equal(type, STR("C"));
		} else if (json_key_is(&member, "frame")) {
			event.frame = parse_frame_number(json);
		} else if (json_key_is(&member, "at")) {
			profile->times.len = times_before;
			parse_amount(json, &profile->times);
		}
	}
	if (!has_type || event.frame == NO_ID || profile->times.len == times_before)
		json_fail(json, "an event needs \"at\", \"frame\", and a \"type\" of \"O\" or \"C\"");
	if (json_ok(json))
		vec_push(&profile->events, event);
}

static void parse_profile(struct speedscope_document *document, struct json_reader *json,
			  struct builder *builder)
{
	vec_push(&document->profiles, (struct speedscope_profile){0});
	struct speedscope_profile *profile = &vec_last(&document->profiles);
	json_foreach_member (json, member) {
		if (json_key_is(&member, "name"))
			profile->name = builder_string(builder, json_read_str(json));
		else if (json_key_is(&member, "unit"))
			profile->unit = builder_string(builder, json_read_str(json));
		else if (json_key_is(&member, "type"))
			profile->is_evented = str_equal(json_read_str(json), STR("evented"));
		else if (json_key_is(&member, "endValue"))
			strbuf_add(&profile->end, json_read_str(json));
		else if (json_key_is(&member, "samples"))
			json_foreach_element (json)
				parse_sample(profile, &document->stacks, json);
		else if (json_key_is(&member, "weights"))
			json_foreach_element (json)
				parse_amount(json, &profile->weights);
		else if (json_key_is(&member, "events"))
			json_foreach_element (json)
				parse_event(profile, json);
	}
}

static void parse_shared(struct speedscope_document *document, struct json_reader *json,
			 struct builder *builder)
{
	json_foreach_member (json, member) {
		if (json_key_is(&member, "frames"))
			json_foreach_element (json)
				parse_frame(document, json, builder);
	}
}

struct error *speedscope_document_parse(struct speedscope_document *document, struct input *input,
					struct builder *builder)
{
	SCOPED(json_reader_deinit) struct json_reader json;
	json_reader_init(&json, input);
	stacks_init(&document->stacks);
	json_foreach_member (&json, member) {
		if (json_key_is(&member, "shared"))
			parse_shared(document, &json, builder);
		else if (json_key_is(&member, "profiles"))
			json_foreach_element (&json)
				parse_profile(document, &json, builder);
	}
	TRY(json_reader_finish(&json));
	document->cut_short = json.cut_short;
	return NULL;
}
