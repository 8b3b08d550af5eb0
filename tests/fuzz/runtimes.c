/* The input is an image of the memory of CPython, HotSpot or V8, with a sample: see memory_image.h. */
#include <sys/param.h>

#include "capture/host/host_cpu.h"
#include "fuzz.h"
#include "memory_image.h"
#include "runtimes/cpython/scopes.h"

#define MOST_STEPS 200
#define LARGEST_FILE (UINT64_C(1) << 27)
#define FIRST_DAMAGED offsetof(struct memory_image, pc)

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* Moving bytes would only lose the image. Words are changed in place, some into others, so that pointers lead
 * to the wrong objects and round in circles. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
	size_t words = size > sizeof(struct memory_image) && size <= most ? (size - FIRST_DAMAGED) / 8 : 0;
	for (int left = 1 << rand_r(&seed) % 10; words && left; left--) {
		uint8_t *word = data + FIRST_DAMAGED + 8 * (rand_r(&seed) % words);
		if (rand_r(&seed) % 2)
			memmove(word, data + FIRST_DAMAGED + 8 * (rand_r(&seed) % words), 8);
		else
			LLVMFuzzerMutate(word, 8, 8);
	}
	return MIN(size, most);
}

static struct code_place locate(void *context, const struct runtime_process *process, uint64_t address)
{
	(void)context;
	bool is_in_file = address - process->bias < LARGEST_FILE;
	return (struct code_place){!is_in_file, is_in_file ? address - process->bias : 0};
}

/* A frame that was in a call is also tried as if it had been stopped there. Native frames go by their
 * pointers. */
static void step_through(struct runtime_process *process, struct machine *machine)
{
	const struct runtime *runtime = process->file->runtime;
	for (size_t count = 0; count < MOST_STEPS; count++) {
		uint32_t frame = 0;
		runtime->step(process->state, &(struct runtime_step){.machine = machine, .is_stopped = true},
			      &frame);
		struct runtime_step step = {.machine = machine};
		enum step_result result = runtime->step(process->state, &step, &frame);
		if (frame >= process->frames->frames.len)
			abort();
		if (result != STEP_TAKEN)
			return;
		machine->pc = step.pc;
		machine->sp = step.sp;
		machine->saved_at[0] =
			step.frame_pointer_slot ? step.frame_pointer_slot : machine->saved_at[0];
	}
}

/* Without a payload, and then with the stack's bytes for one. They also stand in for a source file. */
static void weave(struct runtime_process *process, struct native_stack stack, struct str bytes)
{
	AUTO_VEC woven_vec woven = {0};
	for (int round = 0; round < 3; round++) {
		stack.payload = round == 2 ? bytes : STR("");
		process->file->runtime->weave(process->state, &stack, &woven);
	}
	vec_foreach (frame, &woven)
		if (frame->host > stack.len || frame->frame >= process->frames->frames.len)
			abort();
	SCOPED(python_scopes_deinit) struct python_scopes scopes = {0};
	python_scopes_parse(&scopes, bytes);
}

static void read_sample(struct runtime_process *process, const struct memory_image *image)
{
	const struct cpu *cpu = &HOST_CPU;
	struct stack_piece piece = {image->sp, {image->stack, sizeof image->stack}};
	struct snapshot snapshot = {.pc = image->pc, .known = UINT32_MAX, .pieces = &piece, .piece_count = 1};
	memcpy(snapshot.registers, image->stack, sizeof snapshot.registers);
	snapshot.registers[cpu->stack_pointer] = image->sp;
	snapshot.registers[cpu->preserved[0]] = image->frame_pointer;
	struct machine machine;
	machine_init(&machine, cpu, &snapshot);
	if (process->file->runtime->step) {
		step_through(process, &machine);
		return;
	}
	size_t count = MAX(MIN(image->native_count, IMAGE_NATIVE_FRAMES), 1);
	weave(process, (struct native_stack){image->natives, count, true, .cpu = cpu, .snapshot = &snapshot},
	      piece.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct memory_image image;
	if (size < sizeof image)
		return 0;
	memcpy(&image, data, sizeof image);
	struct runtime_file *file = (struct runtime_file *)image.file;
	file->runtime = runtimes[image.runtime];
	SCOPED(script_frames_deinit) struct script_frames frames;
	script_frames_init(&frames);
	struct runtime_process *process = runtime_process_create(file, image.bias, 0, &frames);
	process->locator.locate = locate;
	struct memory_block block;
	for (size_t at = sizeof image; at + sizeof block <= size; at += sizeof block) {
		memcpy(&block, data + at, sizeof block);
		block.read_at = INT64_MAX;
		*memory_slot(&process->memory, block.address) = block;
	}
	read_sample(process, &image);
	runtime_process_destroy(process);
	return 0;
}
