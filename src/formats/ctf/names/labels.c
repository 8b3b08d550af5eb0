#include "formats/ctf/names/labels.h"

#define LATE_LABEL (UINT32_C(1) << 31)

uint32_t ctf_text_label(struct ctf_reader *reader, struct str name)
{
	uint32_t *frame = map_slot(&reader->text_frames, builder_string(reader->builder, name));
	if (*frame == NO_ID)
		*frame = builder_named_frame(reader->builder, name.len ? name : STR("[unnamed]"), FRAME_USER);
	return *frame;
}

uint32_t ctf_late_label(struct ctf_reader *reader)
{
	return LATE_LABEL | (uint32_t)vec_push(&reader->late_frames, 0);
}

void ctf_name_late_label(struct ctf_reader *reader, uint32_t label, uint32_t frame)
{
	reader->late_frames.data[label & ~LATE_LABEL] = frame;
}

uint32_t ctf_frame_of_label(void *context, uint32_t label)
{
	const struct ctf_reader *reader = context;
	return label & LATE_LABEL ? reader->late_frames.data[label & ~LATE_LABEL] : label;
}
