#include "capture/wakeups/lock_kinds.h"

#include <linux/futex.h>

#include "capture/host/host_cpu.h"
#include "profile/names.h"

enum { FRAMES_EXAMINED = 12, CONTENDED = 2 };

/* By the innermost frame that is one of these. */
enum wait_kind {
	ON_MUTEX,
	ON_POSIX_RWLOCK,
	ON_RUST_WRITE,
	ON_POSIX_CONDITION,
	ON_SOMETHING_ELSE,
	ON_UNKNOWN
};

static const char *const expressions[ON_UNKNOWN] = {
	[ON_MUTEX] = ("pthread_mutex_(timed|clock|cond_)?lock|lll_(clock)?lock_wait|^mtx_(timed)?lock|"
		      "::(lock|read)_contended$"),
	[ON_POSIX_RWLOCK] = "pthread_rwlock_(timed|clock)?(rd|wr)lock",
	[ON_RUST_WRITE] = "::write_contended$",
	[ON_POSIX_CONDITION] = "pthread_cond_(timed|clock)?wait",
	[ON_SOMETHING_ELSE] =
		"(?i)condvar|(^|_)sem_|barrier|thread_\\w*join|park|once|atomic_wait|gomp|^runtime\\.",
};

bool futex_call_read(const struct snapshot *snapshot, struct futex_call *call)
{
	static const uint8_t arguments[] = {HOST_SYSCALL_ARGUMENTS};
	const uint64_t *registers = snapshot->registers;
	*call = (struct futex_call){registers[arguments[0]], (uint32_t)registers[arguments[1]],
				    (uint32_t)registers[arguments[2]]};
	return registers[HOST_CPU.stack_pointer] > UINT32_MAX;
}

uint64_t futex_key(const struct futex_call *call, int32_t pid, uint64_t address)
{
	return hash_pair(address, call->operation & FUTEX_PRIVATE_FLAG ? (uint32_t)pid : 0);
}

void lock_kinds_init(struct lock_kinds *kinds)
{
	_Static_assert(ARRAY_LEN(kinds->patterns) == ON_UNKNOWN, "one for each kind");
	*kinds = (struct lock_kinds){0};
	for (size_t i = 0; i < ON_UNKNOWN; i++)
		if (pattern_create(expressions[i], &kinds->patterns[i]))
			abort();
}

void lock_kinds_deinit(struct lock_kinds *kinds)
{
	for (size_t i = 0; i < ON_UNKNOWN; i++)
		pattern_destroy(kinds->patterns[i]);
	map_deinit(&kinds->of_stack);
}

static enum wait_kind kind_of(const struct lock_kinds *kinds, const struct profile *profile, uint32_t stack)
{
	for (size_t seen = 0; stack != EMPTY_STACK && seen < FRAMES_EXAMINED;
	     stack = profile->stacks.data[stack].parent) {
		const struct frame *frame = &profile->frames.data[profile->stacks.data[stack].frame];
		if (frame->kind != FRAME_USER)
			continue;
		seen++;
		struct str name =
			name_shorten(profile_str(profile, profile->functions.data[frame->function].name));
		for (enum wait_kind kind = 0; kind < ON_UNKNOWN; kind++)
			if (pattern_matches(kinds->patterns[kind], name))
				return kind;
	}
	return ON_UNKNOWN;
}

uint64_t lock_kinds_find_lock(struct lock_kinds *kinds, const struct profile *profile, uint32_t stack,
			      const struct futex_call *call)
{
	uint32_t *kind = map_slot(&kinds->of_stack, stack);
	if (*kind == NO_ID)
		*kind = kind_of(kinds, profile, stack);
	unsigned command = call->operation & FUTEX_CMD_MASK;
	switch (*kind) {
	case ON_MUTEX:
		return call->word;
	case ON_POSIX_RWLOCK: /* glibc's readers and writers wait on the third and the fourth word */
		return (call->word & ~UINT64_C(7)) - 8;
	case ON_RUST_WRITE: /* on the word after the readers' */
		return call->word - 4;
	case ON_SOMETHING_ELSE:
		return 0;
	default: /* without its names, glibc's mutex is still known by how it waits */
		return (command == FUTEX_WAIT && call->value == CONTENDED) || command == FUTEX_LOCK_PI
			       ? call->word
			       : 0;
	}
}
