/* Recognizes CPython's file, and knows where each version keeps what. */
#pragma once

#include "runtimes/common/file_symbols.h"
#include "runtimes/cpython/probe.h"
#include "runtimes/runtime.h"

struct python_file {
	struct runtime_file file;
	unsigned minor;
	struct python_layout layout; /* with the file's own addresses */
	struct file_symbol
		interpreter[2];	   /* _PyEval_EvalFrameDefault, and its cold part if that has a name */
	uint8_t return_opcodes[3]; /* at which a frame stays once it has been left; 0 for none */
};

struct runtime_file *python_recognize(struct image *image);

/* For a version before 3.13, which has no table of its own in the file. False if it is unknown. */
bool python_set_version(struct python_file *python, unsigned minor);

static inline bool python_is_interpreter(const struct python_file *python, uint64_t address)
{
	return symbol_holds(python->interpreter[0], address) || symbol_holds(python->interpreter[1], address);
}
