#include "runtimes/hotspot/steps.h"

#include <sys/param.h>

#define WORD 8
#define EPILOGUE_INSTRUCTIONS 8
#define PROLOGUE_INSTRUCTIONS 200
#define STUB_INSTRUCTIONS 20000
#define LARGEST_INTERPRETED_FRAME (1 << 20)
#define LARGEST_STUB_FRAME 4096
#define LARGEST_CONTINUATION_ENTRY 4096 /* with the arguments of the first method */

static struct script_frames *frames_of(struct hotspot *jvm)
{
	return jvm->cache.methods.process->frames;
}

/* For a frame whose method or code had been freed by the time it was read. */
static uint32_t replaced_frame(struct hotspot *jvm)
{
	runtime_note(jvm->cache.methods.process, SCRIPT_MISSED);
	return script_unknown_frame(frames_of(jvm), JAVA_MODULE);
}

static uint32_t interpreted_frame(struct hotspot *jvm, const struct java_method *method, uint64_t bytecode)
{
	return tenure_holds(&method->tenure, &jvm->cache.methods.process->memory)
		       ? java_method_frame(&jvm->cache.methods, method, bytecode - method->bytecodes, 0)
		       : replaced_frame(jvm);
}

/* Each step is checked by this, since a frame that is being built or torn down can mislead it. */
static bool is_java_return(struct hotspot *jvm, uint64_t pc)
{
	struct code_cache *cache = &jvm->cache;
	if (is_in_interpreter(cache, pc) || pc == cache->call_stub_return)
		return true;
	const struct blob *blob = code_cache_find(cache, pc - 1);
	return blob && pc > blob->code;
}

static enum step_result checked(struct hotspot *jvm, const struct runtime_step *step, enum step_result result)
{
	bool is_wrong =
		result == STEP_TAKEN && (step->sp < step->machine->sp || !is_java_return(jvm, step->pc));
	return is_wrong ? STEP_FAILED : result;
}

static struct way_out find_way(struct hotspot *jvm, struct ways_out *ways, const struct runtime_step *step,
			       struct way_request request)
{
	request.pc = step->machine->pc;
	return ways_out_find(ways, step->machine->cpu, &jvm->cache.methods.process->memory, request);
}

/* A caller is given the stack pointer that it had before its frame was extended by the callee's locals. On
 * arm64 an interpreted one keeps spare room under its operands, and the callee's frame lies within that. */
static uint64_t sender_sp_of(const struct hotspot *jvm, struct runtime_step *step, uint64_t fp)
{
	return MAX(step_word(step, fp + jvm->layout.sender_sp_slot), fp + 2 * WORD);
}

/* A method is entered with itself and its caller's stack pointer in registers. The return address is on the
 * stack, or in a register while room is made for the locals. */
static bool step_entering(struct hotspot *jvm, struct runtime_step *step, uint64_t fp, uint32_t *frame)
{
	const struct cpu *cpu = step->machine->cpu;
	uint64_t sp = step->machine->sp, sender_sp, address, in_register = 0;
	if (!step_register(step, jvm->layout.sender_sp_register, &sender_sp) ||
	    !step_register(step, jvm->layout.method_register, &address))
		return false;
	bool has_frame = fp >= sp && fp + 2 * WORD <= sender_sp && sender_sp - sp < LARGEST_INTERPRETED_FRAME;
	bool is_filling = fp - sp >= WORD && fp - sp < (uint64_t)-jvm->layout.method_slot;
	if (!is_filling && sender_sp - sp >= LARGEST_INTERPRETED_FRAME)
		return false;
	if (!java_methods_find(&jvm->cache.methods, address))
		return false;
	if (has_frame || is_filling) {
		step_over_frame(step, fp + 2 * WORD);
	} else {
		step_register(step, cpu_has_link_register(cpu) ? cpu->return_address : cpu->result,
			      &in_register);
		bool is_pushed = !cpu_has_link_register(cpu) && is_java_return(jvm, step_word(step, sp));
		step->pc = is_pushed ? step_word(step, sp) : in_register & cpu->code_address_mask;
		step->return_slot = step->frame_pointer_slot = 0;
	}
	step->sp = is_filling ? sender_sp_of(jvm, step, fp) : sender_sp;
	if (checked(jvm, step, STEP_TAKEN) != STEP_TAKEN)
		return false;
	*frame = interpreted_frame(jvm, java_methods_find(&jvm->cache.methods, address), 0);
	return true;
}

/* The frame has gone, and the code is about to jump to the caller. */
static bool step_leaving(struct hotspot *jvm, struct runtime_step *step)
{
	struct way_out way = find_way(jvm, &jvm->interpreter_ways, step,
				      (struct way_request){.end = jvm->cache.interpreter_end,
							   .start = jvm->cache.interpreter,
							   .most_instructions = EPILOGUE_INSTRUCTIONS / 2,
							   .is_straight = true,
							   .jump_returns = true});
	return way_out_keeps_frame_pointer(&way) &&
	       checked(jvm, step, way_out_take(&way, step)) == STEP_TAKEN &&
	       !is_in_interpreter(&jvm->cache, step->pc);
}

static enum step_result step_interpreted(struct hotspot *jvm, struct runtime_step *step, uint32_t *frame)
{
	const struct hotspot_layout *layout = &jvm->layout;
	uint64_t fp = 0, bytecode;
	bool has_fp = step_frame_pointer(step, &fp);
	if (step->is_stopped && step_entering(jvm, step, fp, frame))
		return STEP_TAKEN;
	*frame = script_named_frame(frames_of(jvm), STR("Interpreter"), JAVA_MODULE, FRAME_JIT);
	if (step->is_stopped && step_leaving(jvm, step))
		return STEP_TAKEN;
	if (!has_fp || fp - step->machine->sp > LARGEST_INTERPRETED_FRAME)
		return STEP_FAILED;
	if (step_over_frame(step, fp + 2 * WORD) != STEP_TAKEN)
		return STEP_UNREADABLE;
	step->sp = sender_sp_of(jvm, step, fp);
	const struct java_method *method =
		java_methods_find(&jvm->cache.methods, step_word(step, fp + layout->method_slot));
	if (!method || step->sp - fp > LARGEST_INTERPRETED_FRAME)
		return STEP_FAILED;
	if (!step->is_stopped || !step_register(step, layout->bytecode_register, &bytecode) ||
	    bytecode - method->bytecodes >= method->code_size)
		bytecode = step_word(step, fp + layout->bytecode_slot);
	if (step->is_stopped || java_method_has(method, bytecode))
		*frame = interpreted_frame(jvm, method, bytecode);
	else if ((method = java_method_before(&jvm->cache.methods, method)) &&
		 java_method_has(method, bytecode))
		*frame = java_method_frame(&jvm->cache.methods, method, bytecode - method->bytecodes, 0);
	else
		*frame = replaced_frame(jvm);
	return checked(jvm, step, STEP_TAKEN);
}

static bool is_method(struct hotspot *jvm, uint32_t frame, struct str name)
{
	const struct script_frames *frames = frames_of(jvm);
	uint32_t string = frames->functions.data[frames->frames.data[frame].function].name;
	return str_starts_with(frames->strings.items.data[string], name);
}

/* Whether the frame that a step has led to is that of Continuation.run(). */
static bool is_in_carrier(struct hotspot *jvm, struct runtime_step *step)
{
	struct str name = STR("jdk.internal.vm.Continuation.run(");
	if (is_in_interpreter(&jvm->cache, step->pc)) {
		uint64_t fp = step_word(step, step->frame_pointer_slot);
		const struct java_method *method =
			fp > step->sp ? java_methods_find(&jvm->cache.methods,
							  step_word(step, fp + jvm->layout.method_slot))
				      : NULL;
		return method && is_method(jvm, java_method_frame(&jvm->cache.methods, method, 0, 0), name);
	}
	struct blob *blob = code_cache_find(&jvm->cache, step->pc - 1);
	return blob && blob_has_call_before(blob, step->pc) &&
	       is_method(jvm, blob_frame(&jvm->cache, blob, step->pc, false), name);
}

/* A virtual thread's frames are copied onto its carrier's stack, under the frame that entered it. Only the
 * thread knows how far under, so that frame is known by its caller. */
static enum step_result step_to_carrier(struct hotspot *jvm, struct runtime_step *step)
{
	uint64_t sp = step->machine->sp;
	for (uint64_t top = sp + 2 * WORD; top - sp < LARGEST_CONTINUATION_ENTRY; top += WORD) {
		if (step_over_frame(step, top) != STEP_TAKEN)
			return STEP_UNREADABLE;
		if (code_cache_holds(&jvm->cache, step->pc) && is_in_carrier(jvm, step))
			return STEP_TAKEN;
	}
	return STEP_FAILED;
}

static struct way_request request_in(const struct blob *blob, unsigned most_instructions)
{
	return (struct way_request){
		.start = blob->code, .end = blob->end, .most_instructions = most_instructions};
}

static enum step_result step_compiled(struct hotspot *jvm, struct blob *blob, struct runtime_step *step,
				      uint32_t *frame)
{
	uint64_t pc = step->machine->pc, sp = step->machine->sp;
	bool is_replaced = !blob_was_running(&jvm->cache, blob);
	*frame = is_replaced ? replaced_frame(jvm) : blob->frame;
	if (is_method(jvm, blob->frame, STR("jdk.internal.vm.Continuation.enterSpecial(")) &&
	    !step->is_stopped)
		return step_to_carrier(jvm, step);
	if (step->is_stopped) {
		bool is_framed = blob->frame_bytes && pc >= blob->framed_at;
		struct way_request request =
			request_in(blob, is_framed ? EPILOGUE_INSTRUCTIONS : PROLOGUE_INSTRUCTIONS);
		request.is_straight = is_framed;
		request.framed_at = is_framed || !blob->frame_bytes ? 0 : blob->framed_at;
		request.frame_bytes = blob->frame_bytes;
		struct way_out way = find_way(jvm, &blob->ways, step, request);
		if (!is_framed || way.end == WAY_RETURN)
			return checked(jvm, step, way_out_take(&way, step));
	} else if (pc == blob->deoptimizer) {
		pc = step_word(step, sp + blob->original_pc);
	}
	/* Every call of a Java method has a description. */
	is_replaced |=
		!step->is_stopped && step->machine->pc == jvm->java_call && !blob_has_call_before(blob, pc);
	*frame = is_replaced ? replaced_frame(jvm) : blob_frame(&jvm->cache, blob, pc, step->is_stopped);
	return checked(jvm, step, step_over_frame(step, sp + blob->frame_bytes));
}

/* The adapters between interpreted and compiled code move the arguments, and keep the old stack pointer in a
 * register meanwhile. The return address is just under that, or in a register, or still at it. */
static enum step_result step_adapter(struct hotspot *jvm, struct runtime_step *step)
{
	const struct cpu *cpu = step->machine->cpu;
	uint64_t old_sp, in_register = 0;
	if (cpu_has_link_register(cpu) || !step_register(step, jvm->layout.sender_sp_register, &old_sp) ||
	    old_sp - step->machine->sp > LARGEST_STUB_FRAME)
		return STEP_FAILED;
	if (step->is_stopped)
		step_register(step, cpu->result, &in_register);
	const uint64_t candidates[] = {step_word(step, old_sp), step_word(step, old_sp - WORD), in_register};
	for (size_t i = 0; i < ARRAY_LEN(candidates); i++) {
		step->pc = candidates[i];
		step->sp = i ? old_sp : old_sp + WORD;
		step->return_slot = step->frame_pointer_slot = 0;
		if (is_java_return(jvm, step->pc))
			return STEP_TAKEN;
	}
	return STEP_FAILED;
}

/* Some stubs are called from native code: those that enter Java, and those that the JVM uses itself. */
static enum step_result step_stub(struct hotspot *jvm, struct blob *blob, struct runtime_step *step)
{
	uint64_t fp, frame_bytes = blob->frame_bytes;
	if (step->machine->pc == jvm->cache.call_stub_return)
		return STEP_DECLINED;
	struct way_out way = find_way(jvm, &blob->ways, step, request_in(blob, STUB_INSTRUCTIONS));
	enum step_result result = STEP_FAILED;
	if (frame_bytes && !step->is_stopped)
		result = checked(jvm, step, step_over_frame(step, step->machine->sp + frame_bytes));
	if (result != STEP_FAILED)
		return result;
	result = way_out_take(&way, step);
	if (result == STEP_TAKEN && way.end == WAY_RETURN && !code_cache_holds(&jvm->cache, step->pc))
		return result;
	result = checked(jvm, step, result);
	if (result != STEP_TAKEN && blob->kind == BLOB_ADAPTERS)
		return step_adapter(jvm, step);
	if (result == STEP_TAKEN || step->is_stopped || !step_frame_pointer(step, &fp))
		return result == STEP_TAKEN ? result : STEP_FAILED;
	return fp - step->machine->sp < LARGEST_STUB_FRAME
		       ? checked(jvm, step, step_over_frame(step, fp + 2 * WORD))
		       : STEP_FAILED;
}

static enum step_result left_method(struct hotspot *jvm, const struct runtime_step *step,
				    enum step_result result)
{
	jvm->java_call = result == STEP_TAKEN ? step->pc : 0;
	return result;
}

enum step_result hotspot_step(struct hotspot *jvm, struct runtime_step *step, uint32_t *frame)
{
	uint64_t pc = step->machine->pc;
	if (is_in_interpreter(&jvm->cache, pc))
		return left_method(jvm, step, step_interpreted(jvm, step, frame));
	if (!code_cache_holds(&jvm->cache, pc))
		return STEP_DECLINED;
	struct blob *blob = code_cache_find(&jvm->cache, pc - !step->is_stopped);
	if (!blob)
		return STEP_FAILED;
	if (blob->kind == BLOB_METHOD)
		return left_method(jvm, step, step_compiled(jvm, blob, step, frame));
	*frame = blob_frame(&jvm->cache, blob, pc, step->is_stopped);
	if (blob->kind != BLOB_CONTINUATION)
		return step_stub(jvm, blob, step);
	/* Where a virtual thread returns to a barrier, the rest of its frames are still in the heap. */
	if (!step->is_stopped)
		*frame = script_named_frame(frames_of(jvm), STR("[unmounted]"), JAVA_MODULE, FRAME_SCRIPT);
	return step_to_carrier(jvm, step);
}
