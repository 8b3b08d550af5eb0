/* The code objects of one process, each read once. */
#pragma once

#include "base/map.h"
#include "binary/locate/files.h"
#include "runtimes/cpython/lines.h"
#include "runtimes/cpython/scopes.h"
#include "runtimes/cpython/versions.h"

struct python_code {
	uint32_t function; /* 0 for the interpreter's own code, which no traceback shows */
	struct python_lines lines;
};

struct python_codes {
	struct runtime_process *process;
	const struct python_file *file;
	struct python_layout layout; /* with the addresses of the process */
	VEC(struct python_code) all;
	struct map by_stamp;
	struct map distance_to_code; /* from an address, back to the code object that it is in; 0 for none */

	/* Only before 3.11. */
	bool has_view;
	struct file_view view;
	VEC(struct python_scopes) sources;
	struct map sources_by_file;
};

void python_codes_init(struct python_codes *codes, struct runtime_process *process);
void python_codes_deinit(struct python_codes *codes);

/* The index of a frame's code, or NO_ID if the object is no longer what the frame had. */
uint32_t python_codes_find(struct python_codes *codes, const struct python_item *frame);
/* Makes a frame of the code that has an instruction ending at this address. From 3.11 on, instructions lie
 * in their code object; before that, this is always false. */
bool python_codes_frame_at(struct python_codes *codes, uint64_t address, struct python_item *frame);
