/* Reading another process's memory while it runs. */
#pragma once

#include <stdint.h>
#include <sys/uio.h>

#include "base/privilege.h"

/* Gives the bytes read, which stop at the first page that is not mapped; or -1 and errno. */
static inline ssize_t read_process_memory(pid_t pid, uint64_t address, void *buffer, size_t size)
{
	WITH_PRIVILEGE(TO_INSPECT_PROCESSES);
	return process_vm_readv(pid, &(struct iovec){buffer, size}, 1,
				&(struct iovec){(void *)(uintptr_t)address, size}, 1, 0);
}
