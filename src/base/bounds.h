/* The limits on input, all far above real use. docs/limits.md states them for users. */
#pragma once

#include <stdint.h>

#define MAX_LINE_BYTES (UINT64_C(256) << 20) /* a folded line holds a whole stack */
#define MAX_NAME_BYTES (UINT64_C(1) << 20)
#define MAX_STACK_DEPTH UINT32_C(4000000)
#define MAX_NESTING 100000 /* of JSON arrays and objects; old V8 profiles nest twice for each frame */
#define MAX_METRICS 4096
#define MAX_THREADS (1 << 24)
#define MAX_PROPERTIES 1024
#define MAX_LABEL_SETS (1 << 24)
#define MAX_SEQUENCE_LENGTH (1 << 20)		   /* the elements in one field of a CTF event */
#define MAX_UNWIND_ENTRY_BYTES (UINT64_C(4) << 20) /* the rules of one function */
#define MAX_ANALYSED_INSTRUCTIONS 200000	   /* of one function without unwind tables */
#define MAX_SWEPT_BYTES (UINT64_C(128) << 20)	   /* of one module, in search of such functions */
#define MAX_SOURCE_BYTES (UINT64_C(64) << 20)
#define MAX_EMBEDDED_SOURCE_BYTES (UINT64_C(16) << 20) /* all the files in one page */
#define MAX_WHOLE_BYTES (UINT64_C(2) << 30) /* decompressed, of what must be in memory in one piece */

/* Streamed input may be any size, but not expand more than this once it is past the allowance. */
#define MAX_EXPANSION 5000
#define EXPANSION_ALLOWANCE (UINT64_C(1) << 30)
