/* The scripts of one process: their names, and where their lines start. */
#pragma once

#include "base/map.h"
#include "runtimes/v8/objects.h"

struct v8_script {
	uint64_t object; /* where it was seen last */
	uint32_t file;	 /* a string */
	uint32_t first_line;
	id_vec line_starts; /* in characters; empty if the source cannot be read */
};

/* Zero-initialized is empty. */
struct v8_scripts {
	VEC(struct v8_script) all;
	struct map by_identity;
};

void v8_scripts_deinit(struct v8_scripts *scripts);

/* The index of a Script object, or NO_ID. */
uint32_t v8_scripts_find(struct v8_scripts *scripts, const struct v8_heap *heap, uint64_t object);
/* 0 if it is unknown. */
uint32_t v8_script_line(const struct v8_script *script, int32_t character);
/* The array of the script's functions, if the object is still where it was. */
uint64_t v8_script_functions(const struct v8_heap *heap, const struct v8_script *script);
