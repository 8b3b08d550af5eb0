/* A heap that merges runs of events by time. */
#pragma once

#include "base/vec.h"

/* A run's next event. It is the first member of the run's own struct. */
struct head {
	int64_t time;
	const char
		*file; /* the library lists streams in the file system's order, so their names settle ties */
};

typedef VEC(struct head *) head_heap;

static inline bool head_is_earlier(const struct head *a, const struct head *b)
{
	return a->time != b->time ? a->time < b->time : strcmp(a->file, b->file) < 0;
}

static inline void earliest_sift_down(head_heap *heap, size_t at)
{
	struct head **heads = heap->data;
	for (size_t child; (child = 2 * at + 1) < heap->len; at = child) {
		child += child + 1 < heap->len && head_is_earlier(heads[child + 1], heads[child]);
		if (!head_is_earlier(heads[child], heads[at]))
			return;
		struct head *later = heads[at];
		heads[at] = heads[child];
		heads[child] = later;
	}
}

/* Call it once all the heads are pushed. The earliest is then data[0]. */
static inline void earliest_arrange(head_heap *heap)
{
	for (size_t i = heap->len / 2; i-- > 0;)
		earliest_sift_down(heap, i);
}

/* The earliest run has moved on to its next event, or else has ended. */
static inline void earliest_moved(head_heap *heap, bool has_next)
{
	if (!has_next)
		heap->data[0] = vec_pop(heap);
	earliest_sift_down(heap, 0);
}
