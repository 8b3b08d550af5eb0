/*
 * Completes a stack that outgrew its copy, from the live process.
 *
 * By the time a sample is read the thread has moved on, so this is an inference. Four things guard it:
 *
 * 1. The live memory must unwind from the copy's last frame to the thread's entry.
 * 2. The outermost return addresses of the copy must still be in the live stack, at the same addresses.
 * 3. Memory that a thread has left keeps its contents, and another path may have put the same frames at the
 *    same addresses. So each frame that agreed is remembered, with the callers found above it. One
 *    seen under two sets of callers is ambiguous, and a join needs as evidence a frame that is not.
 * 4. Where callers are known to change, they are read again at the end, and must be the same.
 *
 * Where the thread has moved on too far, or has gone, an unambiguous known frame stands in for the live
 * stack. Frames also become known from the thread's whole copies, where only some can be afforded.
 *
 * Where the callers are on another stack, return addresses say little: one routine of a runtime serves any
 * goroutine or fiber. Then each word in the outermost frames of the copy counts as a known frame, since saved
 * registers and arguments do tell callers apart, and the word that was confirmed most often decides.
 */
#pragma once

#include "resolve/stacks/derivation.h"
#include "resolve/stacks/known_frames.h"
#include "resolve/stacks/live_stack.h"

struct joiner {
	struct derivations *derivations;
	struct stacks *stacks; /* of sites */
	struct known_frames known;
	id_vec evidence;
	/* Of the stack that is being joined. */
	struct live_stack live;
	int64_t read_at; /* when the live stack began to be read */
	uint64_t other_stack;
};

/* The thread whose stack the unwinder holds. */
struct join_subject {
	int32_t tid;
	int64_t time; /* of the sample */
	struct stack_path *path;
	const struct code_map *map;
	uint64_t copy_end; /* of the piece of stack that was copied last; or 0 */
};

/* The known frames that spoke for a join: a run of joiner.evidence. */
struct join_evidence {
	size_t first, count;
};

void joiner_deinit(struct joiner *joiner);

/* Adds the missing frames to the unwinder's sites, or returns false and leaves them as they were. */
bool joiner_complete(struct joiner *joiner, struct unwinder *unwinder, const struct join_subject *subject,
		     struct join_evidence *evidence);
/* Makes known frames of the inner end of a stack that was copied whole. */
void joiner_learn(struct joiner *joiner, const struct unwinder *unwinder, const struct join_subject *subject);
/* Whether a join still stands, given what was seen since. */
bool joiner_upholds(const struct joiner *joiner, struct join_evidence evidence);
bool joiner_is_full(const struct joiner *joiner);
/* Keeps the memory of a long recording bounded. Earlier evidence is void afterwards. */
void joiner_trim(struct joiner *joiner);
