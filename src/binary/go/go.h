/* The tables that Go (1.18 and later) keeps for its own stack traces, and that stripping leaves in place. */
#pragma once

#include "binary/elf/image.h"
#include "binary/names/functions.h"

/* What Go's own tables say about the frame at an address. */
struct go_frame {
	uint32_t size;	     /* from the stack pointer up to the return address */
	bool is_outermost;   /* runtime.goexit, runtime.mstart and the like */
	bool switches_stack; /* runtime.systemstack and the like: only the frame pointer leads on */
	bool grows_stack;    /* runtime.morestack: not even that does */
	bool is_callback;    /* runtime.cgocallback, which comes back from C to the goroutine's stack */
};

struct go_tables;

/* NULL unless the image has such tables. It must outlive them. A version of Go that is not known gets a
 * warning. */
struct go_tables *go_tables_create(struct image *image, struct strset *warnings);
void go_tables_destroy(struct go_tables *go);

/* Appends the frames at `address`, outermost first; none if it is not Go code. */
void go_tables_lookup(const struct go_tables *go, uint64_t address, struct function_table *functions,
		      symbol_frame_vec *frames);
bool go_tables_frame(const struct go_tables *go, uint64_t address, struct go_frame *frame);
