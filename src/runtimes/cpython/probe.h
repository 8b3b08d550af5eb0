/* What the recorder and its BPF program tell each other about CPython. Both include this. */
#pragma once

#include <linux/types.h>

/* The most of a frame and of a code object that is ever looked at; powers of two. */
#define PYTHON_FRAME_BYTES 128
#define PYTHON_CODE_BYTES 256
#define PYTHON_NAME_CHARACTERS 1024
#define PYTHON_LINE_TABLE_BYTES (1 << 20)

enum python_style {
	PYTHON_FRAME_OBJECTS, /* to 3.10: each frame has a call of the interpreter to itself */
	PYTHON_C_FRAMES,      /* 3.11 and 3.12: each call of the interpreter has a _PyCFrame on the stack */
	PYTHON_ENTRY_FRAMES,  /* from 3.13: it has a frame without code on the stack */
};

/* Where the fields are, in bytes from the start of their structs. Those that a version lacks are 0. */
struct python_layout {
	__u64 runtime, code_type; /* the addresses of _PyRuntime and, if it is known, of PyCode_Type */
	__u32 style;		  /* enum python_style */
	__u32 interpreters, interpreter_next, interpreter_threads;
	__u32 thread_next, thread_id, thread_frame; /* the last leads to a _PyCFrame where there are such */
	__u32 c_frame_current, c_frame_previous;

	__u32 frame_bytes, frame_previous, frame_code, frame_instruction, frame_bytecode_copy;
	__u32 frame_entry, least_entry; /* a byte that is at least this in the first frame of a call */
	__u32 entry_has_code;		/* that frame is one of the script's */
	__u32 index_unit;		/* if the instruction is a 32-bit index, not a pointer: its unit */

	__u32 code_bytes, code_file, code_name, code_qualified_name, code_lines, code_first_line;
	__u32 code_identity; /* a word that is likely to differ between two code objects at one address */
	__u32 code_bytecode; /* to 3.10, a bytes object; later the instructions themselves */
	__u32 code_bytecode_copies;

	__u32 object_type, object_length; /* the second is that of strings and bytes, and a hash follows it */
	__u32 bytes_data, string_state, string_kind_shift, ascii_data, unicode_data;
};

enum python_item_kind {
	PYTHON_FRAME,
	PYTHON_CALL, /* the frames since the last call were run by the native frame that holds `address` */
	PYTHON_NOT_STARTED, /* forget those frames: their call is being set up, and they are left from another
			     */
	PYTHON_BROKEN,	    /* they lead nowhere, and further ones are missing */
	PYTHON_MEMORY,	    /* `offset` bytes follow, padded to 8, that were at `address` */
	PYTHON_END,	    /* a payload without this was cut short */
};

/* A payload is a series of these, with the frames innermost first. */
struct python_item {
	__u64 address, code;
	__u64 bytecode; /* where the instructions that this thread runs start */
	__u64 stamp;	/* tells the code object from others that had its address */
	__s32 offset;	/* of the present instruction; negative before the first */
	__u32 kind;	/* enum python_item_kind */
};

/* Tells address spaces apart by what a fork keeps and an exec changes, so that a forked worker is known from
 * its first instruction. The arguments are fields of the kernel's mm_struct, and of /proc/PID/stat. */
static inline __u64 python_space_key(__u64 start_code, __u64 end_code, __u64 start_stack)
{
	return (start_code * 0x9e3779b97f4a7c15 + end_code) * 0x9e3779b97f4a7c15 + start_stack;
}
