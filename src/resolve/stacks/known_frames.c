#include "resolve/stacks/known_frames.h"

#include <sys/param.h>

void known_frames_deinit(struct known_frames *frames)
{
	vec_deinit(&frames->all);
	table_deinit(&frames->table);
}

static uint32_t search(const struct known_frames *frames, struct frame_key key, struct probe *probe)
{
	*probe = table_probe(&frames->table,
			     hash_pair(key.sp + key.other_stack, key.content + key.generation));
	for (uint32_t id; (id = table_next(&frames->table, probe)) != NO_ID;) {
		const struct frame_key *known = &frames->all.data[id].key;
		if (known->sp == key.sp && known->other_stack == key.other_stack &&
		    known->generation == key.generation && known->content == key.content)
			return id;
	}
	return NO_ID;
}

uint32_t known_frames_find(const struct known_frames *frames, struct frame_key key)
{
	struct probe probe;
	return search(frames, key, &probe);
}

uint32_t known_frames_add(struct known_frames *frames, struct frame_key key, uint32_t callers,
			  uint32_t outermost, int64_t time)
{
	struct probe probe;
	uint32_t id = search(frames, key, &probe);
	if (id == NO_ID)
		id = table_insert(
			&frames->table, &probe,
			vec_push(&frames->all, (struct known_frame){key, time, callers, outermost, 0}));
	struct known_frame *known = &frames->all.data[id];
	known->confirmed_at = MAX(known->confirmed_at, time);
	known->sightings += known->sightings < UINT32_MAX;
	if (known->callers != callers)
		known->callers = NO_ID;
	return id;
}

/* A word on another stack may have been left by a call that had ended. And within ambiguous frames, a rare
 * one may have been seen under one set of callers by chance. */
bool known_frames_vouch(const struct known_frames *frames, uint32_t id)
{
	enum { LEAST_ON_OTHER_STACK = 2, LEAST_WITHIN_AMBIGUOUS = 5 };
	const struct known_frame *known = &frames->all.data[id];
	if (known->callers == NO_ID)
		return false;
	if (known->key.other_stack)
		return known->sightings >= LEAST_ON_OTHER_STACK;
	return known->outermost == NO_ID || known_frames_callers(frames, known->outermost) != NO_ID ||
	       known->sightings >= LEAST_WITHIN_AMBIGUOUS;
}
