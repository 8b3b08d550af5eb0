#include "base/vec.h"

void *vec_grow(void *data, size_t *cap, size_t len, size_t extra, size_t element_size)
{
	size_t needed;
	if (__builtin_add_overflow(len, extra, &needed))
		alloc_failed();
	size_t grown = *cap + *cap / 2 + 8;
	*cap = grown > needed ? grown : needed;
	return xreallocarray(data, *cap, element_size);
}
