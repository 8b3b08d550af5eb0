/* Where V8 keeps what, from the v8dbg_* constants that Node.js exports for debuggers. */
#pragma once

#include "runtimes/runtime.h"

#define V8_OPCODES 256
#define V8_OPERAND_SCALES 3

/* Offsets in bytes from an object's start, and the numbers of types. -1 for what a version lacks. */
struct v8_layout {
	int32_t map_type, first_non_string, string_length, string_characters, string_first, string_second,
		slice_offset;
	int32_t first_function_type, function_shared;
	int32_t shared_type, shared_name, shared_script, scope_info_type, scope_variables;
	int32_t script_type, script_source, script_name;
	int32_t bytecode_type, bytecode_data, feedback_type;
	int32_t code_type, code_kind_mask, baseline_kind, code_flags, code_size, code_start, code_positions;
	int32_t deopt_literals, deopt_shared, deopt_inlining;
	int32_t function_slot, bytecode_slot, offset_slot; /* from the frame pointer */

	int32_t stream_type, stream_start; /* before 11, a Code object holds its instructions itself */
	int32_t code_wrapper, bytecode_wrapper, shared_wrapper_type, debug_info_type, interpreter_data_type;
};

struct v8_file {
	struct runtime_file file;
	unsigned major, minor;
	struct v8_layout layout;
	uint64_t builtins, builtins_end; /* the code that V8 generated when it was built */
	uint8_t bytecode_register, offset_register, root_register; /* DWARF numbers */
	uint32_t entry_frame_bytes; /* what JSEntry saves before it links its frame in */
	uint8_t bytecode_sizes[V8_OPERAND_SCALES][V8_OPCODES]; /* zero if the file does not say */
};

struct runtime_file *v8_recognize(struct image *image);
