/*
 * memory_image COMMAND...: writes what Cairn reads of a runtime for one sample, as a seed for its fuzzer. The
 * command writes a line, and then waits for its input to end.
 */
#include <spawn.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "../fuzz/memory_image.h"
#include "capture/host/host_cpu.h"
#include "capture/host/system.h"
#include "capture/target/running.h"
#include "resolve/state.h"
#include "runtimes/common/way_out.h"

#define MOST_TRIES 1000

static struct memory_image image;
static const struct runtime *watched;

static enum step_result watch_step(void *state, struct runtime_step *step, uint32_t *frame)
{
	if (!image.pc) {
		image.pc = step->machine->pc;
		image.sp = step->machine->sp;
		step_frame_pointer(step, &image.frame_pointer);
	}
	return watched->step(state, step, frame);
}

static void watch_weave(void *state, const struct native_stack *stack, woven_vec *woven)
{
	watched->weave(state, stack, woven);
	if (!woven->len || image.pc)
		return;
	image.pc = stack->snapshot->pc;
	image.sp = stack->frames[0].sp;
	image.native_count = MIN(stack->len, IMAGE_NATIVE_FRAMES);
	memcpy(image.natives, stack->frames, image.native_count * sizeof *stack->frames);
}

/* A JVM's own threads wait in Java too, but have later ids. */
static void sample_threads(struct resolver *resolver, int32_t pid, struct runtime_process *process)
{
	AUTO_VEC id_vec tids = {0};
	list_threads(pid, &tids);
	for (size_t i = 0; i < MIN(tids.len, 2) && !image.pc; i++) {
		AUTO(free) struct record *record = running_sample_sleeper(pid, (int32_t)tids.data[i]);
		if (!record)
			continue;
		struct raw_sample sample = {.pid = pid, .tid = record->tid};
		record_lend_user_stack(record, &sample);
		resolver_unwind(resolver, &sample);
	}
	for (size_t at = 0; image.pc && at < sizeof image.stack; at += 8)
		memory_read(&process->memory, image.sp + at, image.stack + at, 8);
}

static bool write_image(struct resolver *resolver, int32_t pid)
{
	SCOPED(threads_deinit) struct threads threads = {0};
	running_describe(pid, resolver, &threads);
	struct runtime_process *process = processes_get(&resolver->processes, pid)->runtimes;
	if (!process || process->file->size > sizeof image.file)
		return false;
	watched = process->file->runtime;
	struct runtime watcher = *watched;
	watcher.step = watched->step ? watch_step : NULL;
	watcher.weave = watched->weave ? watch_weave : NULL;
	process->file->runtime = &watcher;
	for (int tries = 0; !image.pc && tries < MOST_TRIES && usleep(10000) == 0; tries++)
		sample_threads(resolver, pid, process);
	process->file->runtime = watched;

	while (runtimes[image.runtime] != watched)
		image.runtime++;
	image.bias = process->bias;
	memcpy(image.file, process->file, process->file->size);
	fwrite(&image, sizeof image, 1, stdout);
	for (size_t i = 0; image.pc && i < MEMORY_BLOCKS; i++)
		if (process->memory.blocks[i].address)
			fwrite(&process->memory.blocks[i], sizeof(struct memory_block), 1, stdout);
	return image.pc;
}

int main(int argc, char **argv)
{
	int input[2], output[2];
	if (argc < 2 || pipe(input) < 0 || pipe(output) < 0)
		return 2;
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
	posix_spawn_file_actions_addclose(&actions, input[1]);
	pid_t pid;
	char line;
	if (posix_spawnp(&pid, argv[1], &actions, NULL, argv + 1, environ) || close(output[1]) ||
	    read(output[0], &line, 1) != 1)
		return 1;
	posix_spawn_file_actions_destroy(&actions);

	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	struct resolver *resolver = resolver_create(
		&builder, &(struct resolver_options){.machine = HOST_CPU.machine, .live = true});
	bool is_written = write_image(resolver, pid);
	resolver_destroy(resolver);
	close(input[1]);
	waitpid(pid, NULL, 0);
	return !is_written;
}
