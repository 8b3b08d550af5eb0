#include "runtimes/common/script_frames.h"

void script_frames_init(struct script_frames *frames)
{
	*frames = (struct script_frames){0};
	script_string(frames, STR(""));
	vec_resize(&frames->functions, 1, 0);
	vec_resize(&frames->frames, 1, 0);
}

void script_frames_deinit(struct script_frames *frames)
{
	strset_deinit(&frames->strings);
	vec_deinit(&frames->functions);
	vec_deinit(&frames->frames);
	table_deinit(&frames->function_table);
	table_deinit(&frames->frame_table);
}

uint32_t script_function(struct script_frames *frames, struct script_function function)
{
	struct table *table = &frames->function_table;
	struct probe probe = table_probe(table, hash_bytes((struct str){(char *)&function, sizeof function}));
	for (uint32_t id; (id = table_next(table, &probe)) != NO_ID;)
		if (memcmp(&frames->functions.data[id], &function, sizeof function) == 0)
			return id;
	return table_insert(table, &probe, vec_push(&frames->functions, function));
}

uint32_t script_frame(struct script_frames *frames, uint32_t function, uint32_t line, uint32_t inlined_into)
{
	struct script_frame frame = {function, line, inlined_into};
	struct table *table = &frames->frame_table;
	struct probe probe = table_probe(table, hash_pair(id_pair(function, line), inlined_into));
	for (uint32_t id; (id = table_next(table, &probe)) != NO_ID;)
		if (memcmp(&frames->frames.data[id], &frame, sizeof frame) == 0)
			return id;
	return table_insert(table, &probe, vec_push(&frames->frames, frame));
}

uint32_t script_named_frame(struct script_frames *frames, struct str name, struct str module,
			    enum frame_kind kind)
{
	struct script_function function = {.name = script_string(frames, name),
					   .module = script_string(frames, module),
					   .kind = kind,
					   .is_plumbing = kind != FRAME_SCRIPT};
	return script_frame(frames, script_function(frames, function), 0, 0);
}

uint32_t script_unknown_frame(struct script_frames *frames, struct str module)
{
	return script_named_frame(frames, STR("[unknown]"), module, FRAME_SCRIPT);
}
