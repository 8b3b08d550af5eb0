#include "analysis/view/timeline.h"
#include "base/json_writer.h"
#include "base/map.h"
#include "formats/export.h"
#include "formats/speedscope/speedscope.h"

struct writer {
	const struct view *view;
	struct json_writer json;
	struct map numbers; /* of the symbols that were used */
	id_vec path;
};

static void writer_deinit(struct writer *writer)
{
	json_writer_deinit(&writer->json);
	map_deinit(&writer->numbers);
	vec_deinit(&writer->path);
}

static void write_frame_number(struct writer *writer, const char *key, uint32_t frame)
{
	json_uint(&writer->json, key, map_number(&writer->numbers, view_frame_symbol(writer->view, frame)));
}

static void write_samples(struct writer *writer, const struct track *track)
{
	struct json_writer *json = &writer->json;
	unsigned decimals = writer->view->decimals;
	json_string(json, "type", "sampled");
	json_number(json, "endValue", cost_text(track->total, decimals).digits);
	json_begin_array(json, "weights");
	vec_foreach (moment, &track->moments)
		json_number(json, NULL, cost_text(moment->weight, decimals).digits);
	json_end_array(json);
	json_begin_array(json, "samples");
	vec_foreach (moment, &track->moments) {
		stacks_frames(writer->view->stacks, moment->stack, &writer->path);
		json_begin_array(json, NULL);
		vec_foreach (frame, &writer->path)
			write_frame_number(writer, NULL, *frame);
		json_end_array(json);
	}
	json_end_array(json);
}

static void write_event(struct writer *writer, const char *type, int64_t time, uint32_t frame)
{
	json_begin_object(&writer->json, NULL);
	json_string(&writer->json, "type", type);
	write_frame_number(writer, "frame", frame);
	json_int(&writer->json, "at", time);
	json_end_object(&writer->json);
}

/* Closes and opens the frames in which two stacks differ. The one with the higher id is no caller of the
 * other, so climbing from it never passes what they share. */
static void write_switch(struct writer *writer, int64_t time, uint32_t from, uint32_t to)
{
	const struct stack *stacks = writer->view->stacks->data;
	while (from != to) {
		if (from > to) {
			write_event(writer, "C", time, stacks[from].frame);
			from = stacks[from].parent;
		} else {
			vec_push(&writer->path, stacks[to].frame);
			to = stacks[to].parent;
		}
	}
	while (writer->path.len)
		write_event(writer, "O", time, vec_pop(&writer->path));
}

static void write_events(struct writer *writer, const struct track *track, int64_t duration)
{
	json_string(&writer->json, "type", "evented");
	json_int(&writer->json, "endValue", duration);
	json_begin_array(&writer->json, "events");
	uint32_t open = EMPTY_STACK;
	vec_foreach (moment, &track->moments) {
		uint32_t next = moment->stack == NO_ID ? EMPTY_STACK : moment->stack;
		write_switch(writer, moment->time, open, next);
		open = next;
		/* Time whose frames are all hidden still counts, and frame 0 stands for it. */
		if (moment->stack == EMPTY_STACK && moment->weight) {
			write_event(writer, "O", moment->time, 0);
			write_event(writer, "C", moment->time + moment->weight, 0);
		}
	}
	json_end_array(&writer->json);
}

static void write_profile(struct writer *writer, const struct timeline *timeline, const struct track *track)
{
	const char *unit = writer->view->unit;
	SCOPED(strbuf_deinit) struct strbuf label = {0};
	thread_add_label(&label, writer->view->profile, track->thread, true);
	json_begin_object(&writer->json, NULL);
	json_str(&writer->json, "name", strbuf_str(&label));
	json_string(&writer->json, "unit",
		    strcmp(unit, UNIT_NANOSECONDS) == 0 || strcmp(unit, "bytes") == 0 ? unit : "none");
	json_int(&writer->json, "startValue", 0);
	if (timeline->has_spans)
		write_events(writer, track, timeline->duration);
	else
		write_samples(writer, track);
	json_end_object(&writer->json);
}

static void write_frames(struct writer *writer)
{
	const struct view *view = writer->view;
	struct json_writer *json = &writer->json;
	AUTO(free) struct symbol_place *sources = export_sources(view);
	json_begin_array(json, "frames");
	vec_foreach (used, &writer->numbers.entries) {
		const struct symbol_place *source = &sources[used->key];
		json_begin_object(json, NULL);
		json_str(json, "name", used->key ? view->symbols.data[used->key].name : STR(NO_FRAMES_NAME));
		if (source->file)
			json_str(json, "file", profile_str(view->profile, source->file));
		if (source->line)
			json_uint(json, "line", source->line);
		json_end_object(json);
	}
	json_end_array(json);
}

struct error *speedscope_write(const struct view *view, const struct write_options *options, FILE *out)
{
	(void)options;
	SCOPED(timeline_deinit) struct timeline timeline;
	timeline_init(&timeline, view);
	if (timeline_has_negative_weights(&timeline))
		return export_negative_error("speedscope");

	SCOPED(writer_deinit) struct writer writer = {.view = view};
	struct json_writer *json = &writer.json;
	json_writer_init(json, out, false);
	json_begin_object(json, NULL);
	json_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
	json_string(json, "exporter", EXPORTER "@" CAIRN_VERSION);
	if (view->profile->command)
		json_str(json, "name", profile_str(view->profile, view->profile->command));
	json_uint(json, "activeProfileIndex", timeline.heaviest_track);
	json_begin_array(json, "profiles");
	vec_foreach (track, &timeline.tracks)
		write_profile(&writer, &timeline, track);
	json_end_array(json);
	json_begin_object(json, "shared");
	write_frames(&writer);
	json_end_object(json);
	json_end_object(json);
	return NULL;
}
