#include "runtimes/cpython/frames.h"

#include <sys/param.h>

void python_frames_add_gap(struct python_frames *frames)
{
	vec_push(&frames->all, (struct python_frame){.code = NO_ID});
	frames->has_gaps = true;
}

void python_frames_add(struct python_frames *frames, struct python_codes *codes,
		       const struct python_item *item)
{
	if (item->kind == PYTHON_FRAME) {
		uint32_t code = python_codes_find(codes, item);
		vec_push(&frames->all,
			 (struct python_frame){item->address, item->bytecode, 0, code, item->offset});
		frames->has_gaps |= code == NO_ID;
		return;
	}
	if (item->kind != PYTHON_CALL)
		frames->all.len = frames->placed;
	if (item->kind == PYTHON_BROKEN)
		python_frames_add_gap(frames);
	for (; frames->placed < frames->all.len; frames->placed++)
		frames->all.data[frames->placed].call = item->address;
}

size_t python_next_interpreter(const struct python_file *file, const struct native_stack *stack, size_t from)
{
	while (from < stack->len && !python_is_interpreter(file, stack->frames[from].address))
		from++;
	return MIN(from, stack->len);
}

size_t python_find_host(const struct python_file *file, const struct native_stack *stack, uint64_t call,
			size_t from)
{
	const struct native_frame *frames = stack->frames;
	for (; call && from + 1 < stack->len && frames[from + 1].sp; from++)
		if (frames[from].sp <= call && call < frames[from + 1].sp)
			return from;
	return python_next_interpreter(file, stack, from);
}

/* Before 3.11 frames and calls of the interpreter pair up, but the innermost call may have no frame yet. */
static size_t first_host(const struct python_file *file, const struct native_stack *stack, size_t frames)
{
	size_t calls = 0;
	for (size_t i = 0; i < stack->len; i++)
		calls += python_is_interpreter(file, stack->frames[i].address);
	bool skips_one = calls > frames && stack->is_whole && file->layout.style == PYTHON_FRAME_OBJECTS;
	return skips_one ? python_next_interpreter(file, stack, 0) + 1 : 0;
}

static uint32_t script_frame_of(struct python_codes *codes, const struct python_frame *frame)
{
	struct script_frames *frames = codes->process->frames;
	if (frame->code == NO_ID)
		return script_unknown_frame(frames, STR("[python]"));
	const struct python_code *code = &codes->all.data[frame->code];
	return code->function ? script_frame(frames, code->function,
					     python_lines_find(&code->lines, frame->offset), 0)
			      : 0;
}

void python_frames_weave(const struct python_frames *frames, struct python_codes *codes,
			 const struct native_stack *stack, woven_vec *woven)
{
	size_t from = first_host(codes->file, stack, frames->all.len), host = 0;
	uint64_t call = 0;
	vec_foreach (frame, &frames->all) {
		if (!frame->call || frame->call != call) {
			size_t found = python_find_host(codes->file, stack, frame->call, from);
			/* A whole stack has them all, though a stripped file may not show which they are. */
			if (found < stack->len || !stack->is_whole)
				host = found;
			from = found < stack->len ? found + 1 : from;
			call = frame->call;
		}
		uint32_t id = script_frame_of(codes, frame);
		bool repeats_gap =
			frame->code == NO_ID && frame > frames->all.data && frame[-1].code == NO_ID;
		if (id && !repeats_gap)
			vec_push(woven, (struct woven_frame){id, (uint32_t)host});
	}
}
