#include "resolve/processes/address_space.h"

void address_space_deinit(struct address_space *space)
{
	vec_deinit(&space->mappings);
}

static size_t first_ending_after(const struct address_space *space, uint64_t address)
{
	return PARTITION_POINT(i, space->mappings.len, space->mappings.data[i].end <= address);
}

struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	size_t at = first_ending_after(space, address);
	bool is_mapped = at < space->mappings.len && space->mappings.data[at].start <= address;
	return is_mapped ? &space->mappings.data[at] : NULL;
}

/* Puts `added`, unless it is NULL, in place of whatever lies between `start` and `end`. */
static bool replace(struct address_space *space, uint64_t start, uint64_t end, const struct mapping *added)
{
	if (start >= end)
		return false;
	vec_reserve(&space->mappings, 2);
	struct mapping *all = space->mappings.data;
	size_t first = first_ending_after(space, start), last = first;
	bool changes = false;
	for (; last < space->mappings.len && all[last].start < end; last++)
		changes |= !added || all[last].module != added->module || all[last].bias != added->bias;

	struct mapping parts[3];
	size_t count = 0;
	if (first < last && all[first].start < start) {
		parts[count] = all[first];
		parts[count++].end = start;
	}
	if (added)
		parts[count++] = *added;
	if (first < last && all[last - 1].end > end && !all[last - 1].is_open_ended) {
		parts[count] = all[last - 1];
		parts[count++].start = end;
	}
	memmove(all + first + count, all + last, (space->mappings.len - last) * sizeof *all);
	memcpy(all + first, parts, count * sizeof *all);
	space->mappings.len += count - (last - first);
	return changes;
}

bool address_space_add(struct address_space *space, struct mapping mapping)
{
	if (mapping.is_open_ended) {
		const struct mapping *all = space->mappings.data;
		size_t next = PARTITION_POINT(i, space->mappings.len, all[i].start <= mapping.start);
		mapping.end = next < space->mappings.len ? all[next].start : UINT64_MAX;
	}
	return replace(space, mapping.start, mapping.end, &mapping);
}

bool address_space_remove(struct address_space *space, uint64_t start, uint64_t end)
{
	return replace(space, start, end, NULL);
}
