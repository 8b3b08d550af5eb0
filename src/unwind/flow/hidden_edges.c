#include "unwind/flow/hidden_edges.h"

#include "base/bounds.h"

/* A table of offsets has its base added this many instructions before the jump, at most. */
#define MAX_ADD_DISTANCE 3

struct vote {
	uint32_t layout;
	bool is_split;
};

static void cast_vote(struct vote *vote, uint32_t layout)
{
	vote->is_split |= vote->layout != NO_ID && vote->layout != layout;
	vote->layout = layout;
}

static uint32_t winner(struct vote vote)
{
	return vote.is_split ? NO_ID : vote.layout;
}

/* Arguments that were pushed for a call are gone at its landing pad. */
static void vote_for_call(const struct findings *findings, struct vote *vote, uint32_t id)
{
	if (vote->layout != NO_ID) {
		struct layout old = findings_layout(findings, vote->layout),
			      new = findings_layout(findings, id);
		bool is_deeper = new.cfa.offset > old.cfa.offset;
		new.cfa.offset = old.cfa.offset;
		if (memcmp(&old, &new, sizeof old) == 0)
			id = vote->layout = is_deeper ? vote->layout : id;
	}
	cast_vote(vote, id);
}

static bool has_frame(const struct findings *findings, uint32_t id)
{
	struct layout layout = findings_layout(findings, id), entry = layout_at_entry(findings->program.cpu);
	return memcmp(&layout.cfa, &entry.cfa, sizeof entry.cfa) != 0;
}

struct hidden_edges hidden_edges_find(struct findings *findings, uint64_t start, uint64_t end)
{
	struct vote table = {.layout = NO_ID}, other = table, call = table;
	struct instruction next;
	size_t count = 0, last_add = 0;
	for (uint64_t at = start;
	     at < end && count++ < MAX_ANALYSED_INSTRUCTIONS && program_decode(&findings->program, at, &next);
	     at += next.length) {
		if (next.effect_count && next.effects[0].kind == EFFECT_ADD)
			last_add = count;
		bool is_open_jump = next.flow == FLOW_JUMP && next.via != NO_REGISTER;
		uint32_t id = is_open_jump || next.flow == FLOW_CALL ? rows_find(&findings->rows, at) : NO_ID;
		if (id == NO_ID)
			continue;
		if (is_open_jump)
			cast_vote(has_frame(findings, id) ||
						  (last_add && count - last_add <= MAX_ADD_DISTANCE)
					  ? &table
					  : &other,
				  id);
		else if (has_frame(findings, id))
			vote_for_call(findings, &call, id);
	}
	return (struct hidden_edges){winner(table), winner(other), winner(call)};
}
