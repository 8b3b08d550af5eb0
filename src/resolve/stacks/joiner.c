#include "resolve/stacks/joiner.h"

#include <sys/param.h>

#include "base/clock.h"

#define COMPARED_WORDS 64
#define FRESH_FRAMES_TRIED 8
#define WHOLE_FRAMES_LEARNED 64
#define MAX_KNOWN_FRAMES (1 << 19)

/* The frames of the copy that can vouch for a join, as indices into the unwinder's. */
struct overlap {
	size_t innermost, end;
};

void joiner_deinit(struct joiner *joiner)
{
	known_frames_deinit(&joiner->known);
	vec_deinit(&joiner->evidence);
	live_stack_deinit(&joiner->live);
}

bool joiner_is_full(const struct joiner *joiner)
{
	return joiner->known.all.len > MAX_KNOWN_FRAMES;
}

void joiner_trim(struct joiner *joiner)
{
	joiner->evidence.len = 0;
	if (joiner_is_full(joiner))
		joiner_deinit(joiner);
}

static struct frame_key frame_key(const struct unwinder *unwinder, const struct join_subject *subject,
				  size_t frame)
{
	return (struct frame_key){.sp = unwinder->places.data[frame].sp,
				  .generation = subject->map->generation,
				  .content = unwinder->sites.data[frame]};
}

/* Narrows the overlap to the outermost frames whose return addresses are still in place. The live stack is
 * read after the callers were: a thread that had entered other callers then has had time to overwrite these.
 */
static void compare_with_live(struct joiner *joiner, const struct unwinder *unwinder,
			      struct stack_memory copy, struct overlap *overlap)
{
	const struct frame_place *places = unwinder->places.data;
	uint64_t top = places[overlap->end - 1].return_slot + copy.word_size;
	uint64_t size = top - places[overlap->innermost].return_slot;
	size = MIN(size, LIVE_READ_BYTES);
	struct stack_piece live = live_stack_read(&joiner->live, top - size, size);
	size_t frame = overlap->end;
	for (uint64_t then, now; frame > overlap->innermost; frame--) {
		uint64_t slot = places[frame - 1].return_slot;
		if (!stack_memory_read(&copy, slot, &then) ||
		    !stack_piece_read(&live, slot, copy.word_size, &now) || then != now)
			break;
	}
	overlap->innermost = frame;
}

/* Records the callers of each frame of the overlap. False if none of those frames is unambiguous. */
static bool remember_frames(struct joiner *joiner, const struct unwinder *unwinder,
			    const struct join_subject *subject, struct overlap overlap)
{
	struct stack_path *path = subject->path;
	const uint32_t *sites = unwinder->sites.data;
	path->depth = 0;
	stack_path_extend(path, joiner->stacks, sites + overlap.end, unwinder->sites.len - overlap.end);
	uint32_t outermost = NO_ID, outer = NO_ID, inner = NO_ID;
	for (size_t frame = overlap.end; frame-- > overlap.innermost;) {
		uint32_t id = known_frames_add(&joiner->known, frame_key(unwinder, subject, frame),
					       stack_path_end(path), outermost, joiner->read_at);
		stack_path_extend(path, joiner->stacks, &sites[frame], 1);
		outermost = outermost == NO_ID ? id : outermost;
		if (known_frames_callers(&joiner->known, id) != NO_ID) {
			outer = outer == NO_ID ? id : outer;
			inner = id;
		}
	}
	if (outer != NO_ID)
		vec_append(&joiner->evidence, ((uint32_t[]){outer, inner}), 2);
	return outer != NO_ID;
}

static bool may_call(const struct joiner *joiner, uint32_t caller, uint32_t callee)
{
	return derivations_check_call(joiner->derivations, caller, callee) >= CALL_POSSIBLE;
}

/* Frames that a thread has left stay in memory, and a later call from further out puts its return address
 * above them. That shows where the live callers part from the known ones: only the known call leads there. */
static bool are_callers_stale(const struct joiner *joiner, const struct unwinder *unwinder, uint32_t known,
			      size_t copied)
{
	const uint32_t *sites = unwinder->sites.data;
	for (size_t i = copied; i < unwinder->sites.len && known != NO_ID && known != EMPTY_STACK; i++) {
		uint32_t site = joiner->stacks->data[known].frame;
		if (site != sites[i])
			return may_call(joiner, site, sites[i - 1]) &&
			       !may_call(joiner, sites[i], sites[i - 1]);
		known = joiner->stacks->data[known].parent;
	}
	return false;
}

static bool join_live(struct joiner *joiner, struct unwinder *unwinder, const struct join_subject *subject,
		      struct overlap overlap)
{
	bool has_return_addresses = overlap.innermost > unwinder->last_break;
	struct stack_memory copy = unwinder->machine.memory;
	uint32_t outermost = known_frames_find(&joiner->known, frame_key(unwinder, subject, overlap.end - 1));
	uint32_t known_callers = known_frames_callers(&joiner->known, outermost);
	bool is_ambiguous = outermost != NO_ID && known_callers == NO_ID;
	if (!live_stack_unwind(&joiner->live, unwinder, subject->map, is_ambiguous) ||
	    are_callers_stale(joiner, unwinder, known_callers, overlap.end))
		return false;
	const uint32_t *sites = unwinder->sites.data;
	if (has_return_addresses)
		compare_with_live(joiner, unwinder, copy, &overlap);
	else if (derivations_check_call(joiner->derivations, sites[overlap.end], sites[overlap.end - 1]) ==
			 CALL_IMPOSSIBLE &&
		 unwinder->places.data[overlap.end].return_slot)
		return false;
	return !live_stack_callers_changed(&joiner->live) &&
	       remember_frames(joiner, unwinder, subject, overlap);
}

/* Adds what lies above the copy in `callers`, if the part of it within the copy agrees. */
static bool adopt_callers(const struct stacks *stacks, uint32_t callers, size_t frame, id_vec *sites)
{
	while (++frame < sites->len) {
		if (callers == EMPTY_STACK || stacks->data[callers].frame != sites->data[frame])
			return false;
		callers = stacks->data[callers].parent;
	}
	for (; callers != EMPTY_STACK; callers = stacks->data[callers].parent)
		vec_push(sites, stacks->data[callers].frame);
	return true;
}

/* The innermost frame that was seen before says most about which path this is. */
static bool join_remembered(struct joiner *joiner, struct unwinder *unwinder,
			    const struct join_subject *subject, struct overlap overlap, int64_t since)
{
	for (size_t frame = overlap.innermost; frame < overlap.end; frame++) {
		uint32_t id = known_frames_find(&joiner->known, frame_key(unwinder, subject, frame));
		uint32_t callers = known_frames_callers(&joiner->known, id);
		if (callers != NO_ID && joiner->known.all.data[id].confirmed_at >= since &&
		    adopt_callers(joiner->stacks, callers, frame, &unwinder->sites)) {
			vec_push(&joiner->evidence, id);
			return true;
		}
	}
	return false;
}

/* The outermost words of a copy. */
struct words {
	uint64_t address, values[COMPARED_WORDS];
	unsigned count, size;
};

static struct words read_words(struct unwinder *unwinder)
{
	struct stack_memory copy = unwinder->machine.memory;
	struct words words = {vec_last(&unwinder->places).sp, .size = copy.word_size};
	uint64_t lowest = unwinder->places.data[unwinder->last_break].sp;
	while (words.count < COMPARED_WORDS && words.address - words.size * words.count > lowest &&
	       stack_memory_read(&copy, words.address - words.size * (words.count + 1),
				 &words.values[words.count]))
		words.count++;
	return words;
}

static struct frame_key word_key(const struct joiner *joiner, const struct join_subject *subject,
				 const struct words *words, unsigned index)
{
	return (struct frame_key){words->address - words->size * (index + 1), joiner->other_stack,
				  words->values[index], .generation = subject->map->generation};
}

/* Bit n: word n is the same in the live stack. */
static uint64_t find_unchanged(struct joiner *joiner, const struct words *words)
{
	size_t size = (size_t)words->size * words->count;
	struct stack_piece live = live_stack_read(&joiner->live, words->address - size, size);
	uint64_t unchanged = 0, now;
	for (unsigned i = 0; i < words->count; i++)
		if (stack_piece_read(&live, words->address - words->size * (i + 1), words->size, &now) &&
		    now == words->values[i])
			unchanged |= UINT64_C(1) << i;
	return unchanged;
}

/* A word speaks for the live callers if it was in place both before and after they were read. */
static void learn_words(struct joiner *joiner, struct unwinder *unwinder, const struct join_subject *subject,
			const struct words *words)
{
	size_t copied = unwinder->sites.len;
	uint64_t unchanged = find_unchanged(joiner, words);
	if (unchanged && live_stack_unwind(&joiner->live, unwinder, subject->map, false)) {
		subject->path->depth = 0;
		stack_path_extend(subject->path, joiner->stacks, unwinder->sites.data + copied,
				  unwinder->sites.len - copied);
		for (unchanged &= find_unchanged(joiner, words); unchanged; unchanged &= unchanged - 1)
			known_frames_add(
				&joiner->known,
				word_key(joiner, subject, words, (unsigned)__builtin_ctzll(unchanged)),
				stack_path_end(subject->path), NO_ID, joiner->read_at);
	}
	unwinder->sites.len = unwinder->places.len = copied;
}

static bool join_other_stack(struct joiner *joiner, struct unwinder *unwinder,
			     const struct join_subject *subject)
{
	struct words words = read_words(unwinder);
	learn_words(joiner, unwinder, subject, &words);
	const struct known_frame *known = joiner->known.all.data;
	uint32_t ids[COMPARED_WORDS], count = 0, best = NO_ID;
	for (unsigned i = 0; i < words.count; i++) {
		uint32_t id = known_frames_find(&joiner->known, word_key(joiner, subject, &words, i));
		if (known_frames_callers(&joiner->known, id) == NO_ID)
			continue;
		ids[count++] = id;
		if (best == NO_ID || known[id].sightings > known[best].sightings)
			best = id;
	}
	for (uint32_t i = 0; i < count; i++)
		if (known[ids[i]].callers == known[best].callers)
			vec_push(&joiner->evidence, ids[i]);
	return count &&
	       adopt_callers(joiner->stacks, known[best].callers, unwinder->sites.len - 1, &unwinder->sites);
}

static bool join(struct joiner *joiner, struct unwinder *unwinder, const struct join_subject *subject)
{
	if (joiner->other_stack)
		return join_other_stack(joiner, unwinder, subject);
	/* A copy that ends within the first frame has no return address, and that frame must vouch alone. */
	struct overlap overlap = {.end = unwinder->sites.len};
	overlap.innermost = unwinder->last_break + (unwinder->last_break + 1 < overlap.end);
	/* Samples come in batches. A read for an earlier one that followed this one too was nearer to it in
	 * time. */
	struct overlap inner = {overlap.innermost, MIN(overlap.end, overlap.innermost + FRESH_FRAMES_TRIED)};
	if (join_remembered(joiner, unwinder, subject, inner, subject->time) ||
	    join_live(joiner, unwinder, subject, overlap))
		return true;
	unwinder->sites.len = unwinder->places.len = overlap.end;
	return join_remembered(joiner, unwinder, subject, overlap, INT64_MIN);
}

/* The kernel's copy stops at a page that was never touched, such as one in a large buffer. Reading it makes
 * the kernel map its page of zeros there, which takes no memory, and later copies go past it. */
static void fill_holes(struct joiner *joiner, uint64_t copy_end)
{
	if (copy_end && copy_end % joiner->live.page_size == 0 && !joiner->other_stack)
		live_stack_read(&joiner->live, copy_end, LIVE_READ_BYTES);
}

bool joiner_complete(struct joiner *joiner, struct unwinder *unwinder, const struct join_subject *subject,
		     struct join_evidence *evidence)
{
	joiner->live.tid = subject->tid;
	joiner->read_at = clock_ns(CLOCK_MONOTONIC);
	joiner->live.page_size = unwinder->machine.cpu->page_size;
	joiner->other_stack = unwinder_other_stack(unwinder);
	size_t first = joiner->evidence.len;
	bool is_joined = join(joiner, unwinder, subject);
	fill_holes(joiner, subject->copy_end);
	*evidence = (struct join_evidence){first, joiner->evidence.len - first};
	return is_joined;
}

void joiner_learn(struct joiner *joiner, const struct unwinder *unwinder, const struct join_subject *subject)
{
	size_t innermost = unwinder->last_break, evidence = joiner->evidence.len;
	joiner->read_at = 0; /* it spares no later sample a look at the live stack */
	remember_frames(
		joiner, unwinder, subject,
		(struct overlap){innermost, MIN(unwinder->sites.len, innermost + WHOLE_FRAMES_LEARNED)});
	joiner->evidence.len = evidence;
}

bool joiner_upholds(const struct joiner *joiner, struct join_evidence evidence)
{
	for (size_t i = evidence.first; i < evidence.first + evidence.count; i++)
		if (known_frames_vouch(&joiner->known, joiner->evidence.data[i]))
			return true;
	return false;
}
