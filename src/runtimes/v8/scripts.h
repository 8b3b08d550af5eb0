/* The scripts of one process: their names, and where their lines start. */
#pragma once

#include "base/map.h"
#include "runtimes/v8/objects.h"

struct v8_script {
	uint32_t file; /* a string */
	uint32_t first_line;
	id_vec line_starts; /* in characters; empty if the source cannot be read */
};

/* Zero-initialized is empty. */
struct v8_scripts {
	VEC(struct v8_script) all;
	struct map by_identity;
	struct map newest_by_isolate; /* by its roots: the number of its newest script */
	int64_t changed_at;	      /* when one of those was last found changed */
	uint32_t list_root; /* where the list of scripts is among the roots, once it has been found */
};

void v8_scripts_deinit(struct v8_scripts *scripts);

/* The index of a Script object, or NO_ID. */
uint32_t v8_scripts_find(struct v8_scripts *scripts, const struct v8_heap *heap, uint64_t object);
/* 0 if it is unknown. */
uint32_t v8_script_line(const struct v8_script *script, int32_t character);
/* An array with all scripts of an isolate, oldest first, among other values; or 0. `roots` is what its code
 * has in the root register. */
uint64_t v8_scripts_of_isolate(struct v8_scripts *scripts, const struct v8_heap *heap, uint64_t roots);
/* Sets `changed_at` if the isolate has made a script since the last call, or may have. */
void v8_scripts_watch(struct v8_scripts *scripts, const struct v8_heap *heap, uint64_t roots);
/* The array of a Script's functions; 0 for any other value. */
uint64_t v8_script_functions(const struct v8_heap *heap, uint64_t value);
/* A word that no two scripts of an isolate share. */
uint64_t v8_script_number(const struct v8_heap *heap, uint64_t script);
