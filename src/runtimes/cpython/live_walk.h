/* walk.h for the recorder, whose context is a `struct target_memory`. */
#pragma once

#include "runtimes/common/memory.h"
#include "runtimes/cpython/walk.h"

PYTHON_INLINE bool python_read(void *context, __u64 address, void *buffer, __u32 size)
{
	return memory_read(context, address, buffer, size);
}
