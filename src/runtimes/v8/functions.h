/* The functions of one process, each known by its SharedFunctionInfo. */
#pragma once

#include "runtimes/common/tenure.h"
#include "runtimes/v8/positions.h"
#include "runtimes/v8/scripts.h"

#define JAVASCRIPT_MODULE STR("[javascript]")

struct v8_function {
	uint64_t shared, identity, bytecode, wrapper;
	struct tenure tenure; /* its start is that of its bytecode */
	uint32_t function;    /* 0 for one of V8's own, which is native code */
	uint32_t script;
	int64_t vouched_at;	   /* the time of the last sample that showed it to be alive */
	v8_position_vec positions; /* of its bytecode */
};

struct v8_functions {
	struct v8_heap heap;
	uint64_t roots; /* of the isolate that is being unwound */
	struct v8_scripts scripts;
	VEC(struct v8_function) all;
	struct map by_shared, by_bytecode;
	struct map shared_by_bytecode; /* from searches of the scripts; indices into `searched` */
	u64_vec searched;
	int64_t next_search;
};

void v8_functions_deinit(struct v8_functions *functions);

/* Each gives an index, or NO_ID. */
uint32_t v8_function_of_shared(struct v8_functions *functions, uint64_t shared);
uint32_t v8_function_of_closure(struct v8_functions *functions, uint64_t closure);

/* Makes the function the owner of its bytecode's address. */
void v8_note_bytecode(struct v8_functions *functions, uint32_t id);
/* Whether these indices, which may be NO_ID, give the same name. */
bool v8_is_same_function(const struct v8_functions *functions, uint32_t a, uint32_t b);
/* The bytecode that a function's data, or baseline code's, leads to; else 0. */
uint64_t v8_bytecode_of(const struct v8_heap *heap, uint64_t data);
uint64_t v8_bytecode_of_shared(const struct v8_heap *heap, uint64_t shared);
/* 0 in the versions that have none. */
uint64_t v8_wrapper_of(const struct v8_heap *heap, uint64_t bytecode);
/* Without a character, the frame is at the function's first line. 0 for one of V8's own. */
uint32_t v8_function_frame(struct v8_functions *functions, uint32_t id, int32_t character,
			   uint32_t inlined_into);
