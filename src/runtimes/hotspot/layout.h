/* Where a JVM keeps what, from the tables that libjvm.so exports for debuggers. */
#pragma once

#include "runtimes/runtime.h"

enum hotspot_table_symbol {
	STRUCTS,
	STRUCT_STRIDE,
	STRUCT_TYPE,
	STRUCT_FIELD,
	STRUCT_IS_STATIC,
	STRUCT_OFFSET,
	STRUCT_ADDRESS,
	TYPES,
	TYPE_STRIDE,
	TYPE_NAME,
	TYPE_SIZE,
	STUB_LIST, /* only in a file that is not stripped */
	HOTSPOT_SYMBOL_COUNT
};

struct hotspot_file {
	struct runtime_file file;
	unsigned version; /* 17, 21 and so on */
	uint16_t machine;
	uint64_t symbols[HOTSPOT_SYMBOL_COUNT];
};

/* An offset in its struct, the address of a static member, or the size of a type. */
typedef uint64_t vm_field;
#define VM_ABSENT UINT64_MAX

struct hotspot_layout {
	vm_field heaps, array_length, array_data, heap_memory, heap_segments, heap_segment_shift, space_low,
		space_limit, block_is_used, block_size;
	vm_field interpreter, queue_buffer, queue_limit, call_stub_return;
	vm_field blob_name, blob_size, blob_frame_words, blob_framed_at;
	vm_field method_of_code, compile_id, original_pc, pc_descs;
	vm_field pc_desc_size, pc_desc_offset, pc_desc_scope;
	vm_field const_method, constants, const_flags, code_size, name_index, signature_index,
		const_method_size;
	vm_field pool_size, pool_holder, source_file_index, class_name, symbol_length, symbol_body;

	/* Until 22, the parts of a compiled method follow it, and some are given by address. */
	vm_field code_begin, scopes_begin, deopt_begin, dependencies, metadata, method_flags;
	/* Since then, by offsets into three separate pieces. */
	vm_field code_offset, immutable_data, scopes_offset, deopt_offset, data_offset, mutable_data,
		relocation_size;

	/* From the CPU's table. Slots count bytes from an interpreted frame's frame pointer. */
	uint8_t method_register, bytecode_register, sender_sp_register;
	int sender_sp_slot, method_slot, bytecode_slot;
};

struct runtime_file *hotspot_recognize(struct image *image);
/* The JVM must have started. False if the tables cannot be read, or lack something. */
bool hotspot_read_layout(struct runtime_process *process, struct hotspot_layout *layout);
