/* How the BPF program is to read the arguments of a probed function. It is the cookie of the probe. */
#pragma once

enum allocator_role {
	ROLE_MALLOC = 1,     /* (size) */
	ROLE_NEW,	     /* likewise, but it may throw */
	ROLE_CALLOC,	     /* (count, size) */
	ROLE_REALLOC,	     /* (block, size) */
	ROLE_REALLOCARRAY,   /* (block, count, size) */
	ROLE_MEMALIGN,	     /* (alignment, size) */
	ROLE_POSIX_MEMALIGN, /* (result, alignment, size) */
	ROLE_MMAP,
	ROLE_MREMAP,
	/* The returns of these are not probed. */
	ROLE_FREE,
	ROLE_MUNMAP,
	ROLE_THROW,
	ROLE_END_OF_NEW, /* one of its return instructions */
};
