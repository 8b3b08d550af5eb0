#include "runtimes/v8/v8.h"

#include "runtimes/v8/compiled.h"

#define WORD 8
#define LARGEST_FRAME (1 << 20)
#define INSTRUCTIONS_AHEAD 600
#define MOST_FUNCTIONS (1 << 20)

struct v8 {
	struct v8_functions functions;
	struct v8_codes codes;
	struct ways_out builtin_ways;
	int64_t watched_at;	     /* the sample at which the scripts were last looked at */
	uint64_t interpreter_return; /* where its handlers return to, once a frame has shown it */
	/* The last step, which then may have left the interpreter's registers as they were. */
	bool was_stopped;
};

/* The words under a frame pointer. Those that have not been pushed yet are 0. */
struct frame_words {
	uint64_t context; /* an object in a JavaScript frame, and a number in V8's own */
	uint64_t bytecode, offset;
	uint64_t hints[V8_HINTS]; /* the closure, and where the tiers keep a feedback vector */
};

static char *library_pattern(struct str needed)
{
	return str_starts_with(needed, STR("libnode.so"))
		       ? xasprintf("{../lib,../lib64,../lib/*-linux-gnu}/%.*s", STR_ARG(needed))
		       : NULL;
}

static void *attach(struct runtime_process *process)
{
	struct v8 *v8 = xcalloc(1, sizeof *v8);
	const struct v8_file *file = (const struct v8_file *)process->file;
	v8->functions.heap = (struct v8_heap){process, file, &file->layout};
	return v8;
}

static void forget_all(struct v8 *v8)
{
	v8_functions_deinit(&v8->functions);
	v8_codes_deinit(&v8->codes);
	ways_out_deinit(&v8->builtin_ways);
}

static void detach(void *state)
{
	forget_all(state);
	free(state);
}

static bool claims(const struct runtime_process *process, struct code_place place)
{
	const struct v8_file *file = (const struct v8_file *)process->file;
	return place.is_generated || (place.in_file >= file->builtins && place.in_file < file->builtins_end);
}

static bool is_return_to_v8(const struct v8 *v8, uint64_t pc)
{
	const struct runtime_process *process = v8->functions.heap.process;
	return claims(process, runtime_locate(process, pc - 1));
}

static uint64_t frame_word(struct runtime_step *step, uint64_t fp, int32_t slot)
{
	uint64_t address = fp + (uint64_t)slot;
	return address >= step->machine->sp ? step_word(step, address) : 0;
}

static struct frame_words read_words(const struct v8_layout *layout, struct runtime_step *step, uint64_t fp)
{
	uint64_t offset = frame_word(step, fp, layout->offset_slot);
	return (struct frame_words){frame_word(step, fp, -WORD),
				    frame_word(step, fp, layout->bytecode_slot),
				    offset,
				    {frame_word(step, fp, layout->function_slot), offset,
				     frame_word(step, fp, layout->offset_slot - WORD)}};
}

/* The interpreter saves its place in the frame only before it calls. */
static uint32_t bytecode_offset(const struct v8 *v8, struct runtime_step *step,
				const struct frame_words *words)
{
	const struct v8_heap *heap = &v8->functions.heap;
	uint64_t first = (uint64_t)heap->layout->bytecode_data - 1, bytecode, offset;
	bool is_in_registers = (step->is_stopped || v8->was_stopped) &&
			       step_register(step, heap->file->bytecode_register, &bytecode) &&
			       bytecode == words->bytecode &&
			       step_register(step, heap->file->offset_register, &offset) &&
			       offset - first < v8_length(heap, bytecode);
	if (!is_in_registers)
		offset = (uint64_t)v8_integer(words->offset);
	return offset > first ? (uint32_t)(offset - first) : 0;
}

/* A builtin's frame has a closure too, which may be young and gone. If its memory is, nothing can be told. */
static bool may_be_builtin(const struct v8_heap *heap, const struct frame_words *words)
{
	uint64_t map;
	return memory_read(&heap->process->memory, words->hints[0] - 1, &map, sizeof map) &&
	       !v8_cast(heap, words->bytecode, heap->layout->bytecode_type);
}

static uint32_t missed_frame(const struct v8 *v8)
{
	runtime_note(v8->functions.heap.process, SCRIPT_MISSED);
	return script_unknown_frame(v8->functions.heap.process->frames, JAVASCRIPT_MODULE);
}

static bool has_name(const struct v8_functions *functions, uint32_t id)
{
	return id != NO_ID && functions->all.data[id].function;
}

/* A builtin's frame may have any old word where the interpreter has its bytecode. */
static uint32_t frame_from_words(struct v8 *v8, struct runtime_step *step, const struct frame_words *words,
				 bool is_compiled)
{
	struct v8_functions *functions = &v8->functions;
	bool is_script = is_compiled ? !step->is_stopped : step->machine->pc == v8->interpreter_return;
	uint32_t of_closure = v8_function_of_closure(functions, words->hints[0]);
	if (of_closure != NO_ID && !has_name(functions, of_closure) && !is_script)
		return 0;
	uint32_t id = v8_function_of_bytecode(functions, words->bytecode, words->hints);
	if (!has_name(functions, id)) {
		/* The frame is being made, or its code has called a builtin that could not be left. */
		if (of_closure != NO_ID && step->is_stopped)
			return v8_function_frame(functions, of_closure, -1, 0);
		bool is_builtin = !is_compiled && !is_script && may_be_builtin(&functions->heap, words);
		return is_builtin ? 0 : missed_frame(v8);
	}
	if (id == of_closure && !is_compiled && !step->is_stopped)
		v8->interpreter_return = step->machine->pc;
	if (!tenure_has_begun(&functions->all.data[id].tenure, &functions->heap.process->memory))
		return missed_frame(v8);
	const struct v8_position *position =
		v8_find_position(&functions->all.data[id].positions, bytecode_offset(v8, step, words));
	return v8_function_frame(functions, id, position ? position->character : -1, 0);
}

/* Many builtins and all the interpreter's handlers have no frame unless they call. */
static bool step_frameless(struct v8 *v8, struct runtime_step *step, struct v8_code *code,
			   struct code_place place)
{
	const struct v8_heap *heap = &v8->functions.heap;
	uint64_t pc = step->machine->pc, bias = pc - place.in_file;
	if (!code && place.is_generated)
		return false;
	struct way_request request = {.pc = pc,
				      .start = code ? code->start : bias + heap->file->builtins,
				      .end = code ? code->end : bias + heap->file->builtins_end,
				      .most_instructions = INSTRUCTIONS_AHEAD,
				      .links_frames = true};
	struct way_out way = ways_out_find(code ? &code->ways : &v8->builtin_ways, step->machine->cpu,
					   &heap->process->memory, request);
	bool owns_frame = way.frame_pointer.kind == VALUE_AT &&
			  way.frame_pointer.base == step->machine->cpu->preserved[0];
	if (owns_frame || way_out_take(&way, step) != STEP_TAKEN)
		return false;
	return is_return_to_v8(v8, step->pc) ||
	       (way.end != WAY_JUMP && runtime_locate(heap->process, step->pc).in_file);
}

static enum step_result step_framed(struct v8 *v8, struct runtime_step *step, uint64_t fp)
{
	if (fp % WORD || fp - step->machine->sp > LARGEST_FRAME)
		return STEP_FAILED;
	enum step_result result = step_over_frame(step, fp + 2 * WORD);
	if (result == STEP_TAKEN && !is_return_to_v8(v8, step->pc))
		step->sp += v8->functions.heap.file->entry_frame_bytes;
	return result;
}

/* Once for each sample, in a frame that is sure to have the isolate's roots. */
static void watch_scripts(struct v8 *v8)
{
	const struct v8_heap *heap = &v8->functions.heap;
	if (v8->watched_at != heap->process->memory.sample_time)
		v8_scripts_watch(&v8->functions.scripts, heap, v8->functions.roots);
	v8->watched_at = heap->process->memory.sample_time;
}

static enum step_result step_in_v8(struct v8 *v8, struct runtime_step *step, uint32_t *frame)
{
	const struct v8_heap *heap = &v8->functions.heap;
	uint64_t fp = 0, roots, address = step->machine->pc - !step->is_stopped;
	step_frame_pointer(step, &fp);
	if (step_register(step, heap->file->root_register, &roots))
		v8->functions.roots = roots;
	struct code_place place = runtime_locate(heap->process, address);
	struct frame_words words = read_words(heap->layout, step, fp);
	bool is_javascript = v8_is_object(words.context) && v8_is_object(words.hints[0]);
	if (is_javascript)
		watch_scripts(v8);
	struct v8_code *code = place.is_generated && (is_javascript || step->is_stopped)
				       ? v8_codes_find(&v8->codes, &v8->functions, address, words.hints)
				       : NULL;
	if (code && code->function != NO_ID)
		*frame = tenure_has_begun(&code->tenure, &heap->process->memory)
				 ? v8_code_frame(code, &v8->functions, address)
				 : missed_frame(v8);
	if (step->is_stopped && step_frameless(v8, step, code, place))
		return STEP_TAKEN;
	if (!*frame && is_javascript)
		*frame = frame_from_words(v8, step, &words, code ? code->is_javascript : place.is_generated);
	return step_framed(v8, step, fp);
}

static enum step_result step(void *state, struct runtime_step *step, uint32_t *frame)
{
	struct v8 *v8 = state;
	if (v8->functions.all.len > MOST_FUNCTIONS)
		forget_all(v8);
	enum step_result result = step_in_v8(v8, step, frame);
	v8->was_stopped = step->is_stopped;
	runtime_note(v8->functions.heap.process, result == STEP_FAILED ? SCRIPT_MISSED : SCRIPT_READ);
	return result;
}

const struct runtime v8_runtime = {.language = "JavaScript",
				   .command = "node",
				   .recognize = v8_recognize,
				   .library_pattern = library_pattern,
				   .attach = attach,
				   .detach = detach,
				   .claims = claims,
				   .step = step};
