#include "runtimes/runtimes.h"

#include "runtimes/cpython/cpython.h"
#include "runtimes/hotspot/hotspot.h"
#include "runtimes/v8/v8.h"

const struct runtime *const runtimes[] = {&cpython_runtime, &hotspot_runtime, &v8_runtime, NULL};

struct runtime_file *runtime_recognize(struct image *image)
{
	if (!image || !image->is_64 || image->swap || image->is_debug_only)
		return NULL;
	for (const struct runtime *const *runtime = runtimes; *runtime; runtime++) {
		struct runtime_file *file = (*runtime)->recognize(image);
		if (file) {
			file->runtime = *runtime;
			return file;
		}
	}
	return NULL;
}

struct runtime_process *runtime_process_create(const struct runtime_file *file, uint64_t bias, int32_t pid,
					       struct script_frames *frames)
{
	struct runtime_process *process = xmalloc(sizeof *process);
	*process = (struct runtime_process){.file = memcpy(xmalloc(file->size), file, file->size),
					    .bias = bias,
					    .pid = pid,
					    .frames = frames};
	process->state = file->runtime->attach(process);
	return process;
}

struct runtime_process *runtime_process_fork(const struct runtime_process *parent, int32_t pid)
{
	struct runtime_process *first = NULL;
	for (struct runtime_process **link = &first; parent; parent = parent->next, link = &(*link)->next) {
		*link = runtime_process_create(parent->file, parent->bias, pid, parent->frames);
		(*link)->module = parent->module;
	}
	return first;
}

void runtime_process_destroy(struct runtime_process *process)
{
	for (struct runtime_process *next; process; process = next) {
		next = process->next;
		process->file->runtime->detach(process->state);
		memory_deinit(&process->memory);
		free(process->file);
		free(process);
	}
}
