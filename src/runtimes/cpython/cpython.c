#include "runtimes/cpython/cpython.h"

#include "runtimes/cpython/inference.h"

/* A program that keeps making code objects must not fill the recorder's memory. */
#define MOST_CODES (1 << 18)

struct cpython {
	struct python_codes codes;
	struct python_inference inference;
	struct python_frames frames;
};

static char *library_pattern(struct str needed)
{
	return str_starts_with(needed, STR("libpython"))
		       ? xasprintf("{../lib,../lib64,../lib/*-linux-gnu}/%.*s", STR_ARG(needed))
		       : NULL;
}

static void *attach(struct runtime_process *process)
{
	struct cpython *python = xcalloc(1, sizeof *python);
	python_codes_init(&python->codes, process);
	return python;
}

static void detach(void *state)
{
	struct cpython *python = state;
	python_codes_deinit(&python->codes);
	python_inference_deinit(&python->inference);
	vec_deinit(&python->frames.all);
	free(python);
}

static struct str probe(void *state)
{
	const struct cpython *python = state;
	return (struct str){(const char *)&python->codes.layout, sizeof python->codes.layout};
}

/* `bytes` is what follows the item. */
static bool next_item(struct cursor *payload, struct python_item *item, struct str *bytes)
{
	struct str header = cursor_bytes(payload, sizeof *item);
	if (!header.len)
		return false;
	memcpy(item, header.ptr, sizeof *item);
	uint64_t size = item->kind == PYTHON_MEMORY ? (uint32_t)item->offset : 0;
	*bytes = str_head(cursor_bytes(payload, (size + 7) / 8 * 8), size);
	return !payload->failed;
}

/* A code object that the probe had not met before comes just ahead of its frame. */
static void take_payload(struct cpython *python, struct str bytes)
{
	struct target_memory *memory = &python->codes.process->memory;
	struct cursor payload = cursor_over("Python frames", bytes, 0);
	for (struct python_item item; next_item(&payload, &item, &bytes);) {
		if (item.kind == PYTHON_END)
			return;
		if (item.kind == PYTHON_MEMORY) {
			vec_push(&memory->copies, (struct stack_piece){item.address, bytes});
			continue;
		}
		python_frames_add(&python->frames, &python->codes, &item);
		memory->copies.len = 0;
	}
	python_frames_add_gap(&python->frames);
}

static void weave(void *state, const struct native_stack *stack, woven_vec *woven)
{
	struct cpython *python = state;
	struct runtime_process *process = python->codes.process;
	if (python->codes.all.len > MOST_CODES) {
		python_inference_deinit(&python->inference);
		python_codes_deinit(&python->codes);
		python_codes_init(&python->codes, process);
	}
	python_frames_clear(&python->frames);
	size_t first = python_next_interpreter(python->codes.file, stack, 0);
	if (stack->payload.len)
		take_payload(python, stack->payload);
	else if (first < stack->len)
		python_infer(&python->inference, &python->codes, stack, &python->frames);

	size_t count = python->frames.all.len;
	bool is_all_gap = count == 1 && python->frames.has_gaps;
	if (python->frames.has_gaps || (!count && first > 0 && first < stack->len))
		runtime_note(process, SCRIPT_MISSED);
	else if (count)
		runtime_note(process, stack->payload.len ? SCRIPT_READ : SCRIPT_INFERRED);
	if (!is_all_gap)
		python_frames_weave(&python->frames, &python->codes, stack, woven);
}

const struct runtime cpython_runtime = {.language = "Python",
					.command = "python3",
					.recognize = python_recognize,
					.library_pattern = library_pattern,
					.attach = attach,
					.detach = detach,
					.weave = weave,
					.probe = probe};
