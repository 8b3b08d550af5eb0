#include "runtimes/v8/owners.h"

#include <sys/param.h>

#include "base/clock.h"

#define MOST_SEARCHED 100000
#define TIME_PER_SEARCH_TIME 10
#define TIME_SAVED_FOR_SEARCHES NS_PER_SECOND

/* Where the versions keep a feedback vector's function. */
enum { FEEDBACK_SHARED_FIRST = 16, FEEDBACK_SHARED_LAST = 32 };

static bool has_bytecode(const struct v8_functions *functions, uint32_t id, uint64_t bytecode)
{
	return id != NO_ID && functions->all.data[id].bytecode == bytecode;
}

static uint32_t follow_hint(struct v8_functions *functions, uint64_t hint)
{
	const struct v8_heap *heap = &functions->heap;
	if (!v8_cast(heap, hint, heap->layout->feedback_type))
		return v8_function_of_closure(functions, hint);
	uint32_t id = NO_ID;
	for (int offset = FEEDBACK_SHARED_FIRST; offset <= FEEDBACK_SHARED_LAST && id == NO_ID; offset += 8)
		id = v8_function_of_shared(
			functions, v8_cast(heap, v8_field(heap, hint, offset), heap->layout->shared_type));
	return id;
}

/* Gives the number of functions that it has looked at. */
static size_t search_script(struct v8_functions *functions, uint64_t script, size_t most)
{
	const struct v8_heap *heap = &functions->heap;
	uint64_t list = v8_script_functions(heap, script);
	size_t length = v8_length(heap, list), count = MIN(length, most);
	for (uint32_t i = 0; i < count; i++) {
		uint64_t shared = v8_element(heap, list, i);
		*map_slot(&functions->shared_by_bytecode, v8_bytecode_of_shared(heap, shared)) =
			(uint32_t)vec_push(&functions->searched, shared);
	}
	return count;
}

/* Bytecode does not know its function, but each script lists its own. That is slow, so it may take only a
 * share of the time. Code that runs just once is mostly in the newest script. */
static void search_scripts(struct v8_functions *functions, uint64_t bytecode)
{
	const struct v8_heap *heap = &functions->heap;
	int64_t start = monotonic_ns();
	if (start < functions->next_search)
		return;
	if (functions->searched.len > MOST_SEARCHED) {
		map_deinit(&functions->shared_by_bytecode);
		functions->searched.len = 0;
	}
	uint64_t scripts = v8_scripts_of_isolate(&functions->scripts, heap, functions->roots);
	uint32_t before = map_get(&functions->shared_by_bytecode, bytecode);
	size_t left = MOST_SEARCHED;
	for (uint32_t i = v8_length(heap, scripts) + 1;
	     i-- && --left && map_get(&functions->shared_by_bytecode, bytecode) == before;)
		left -= search_script(functions, v8_element(heap, scripts, i), left - 1);
	functions->next_search = MAX(functions->next_search, start - TIME_SAVED_FOR_SEARCHES) +
				 (monotonic_ns() - start) * TIME_PER_SEARCH_TIME;
}

static uint32_t find_searched(struct v8_functions *functions, uint64_t bytecode)
{
	uint32_t index = map_get(&functions->shared_by_bytecode, bytecode);
	uint32_t id =
		index == NO_ID ? NO_ID : v8_function_of_shared(functions, functions->searched.data[index]);
	return has_bytecode(functions, id, bytecode) ? id : NO_ID;
}

static uint32_t find_hinted(struct v8_functions *functions, uint64_t bytecode, const uint64_t hints[V8_HINTS])
{
	uint32_t id;
	for (size_t i = 0; i < V8_HINTS; i++)
		if (has_bytecode(functions, id = follow_hint(functions, hints[i]), bytecode))
			return id;
	return NO_ID;
}

/* A function that has been collected may look as it did, while one of a new script has got its bytecode's
 * address. */
static bool is_in_doubt(struct v8_functions *functions, uint32_t id)
{
	return functions->all.data[id].vouched_at < functions->scripts.changed_at;
}

/* The hints settle a doubt, or else the bytecode's wrapper in the versions that have one. That takes many
 * reads. */
static uint32_t check_owner(struct v8_functions *functions, uint32_t known, const uint64_t hints[V8_HINTS])
{
	uint64_t bytecode = functions->all.data[known].bytecode;
	bool has_doubt = is_in_doubt(functions, known);
	uint32_t id = has_doubt ? find_hinted(functions, bytecode, hints) : NO_ID;
	if (id != NO_ID) {
		functions->all.data[id].vouched_at = functions->heap.process->memory.sample_time;
		return id;
	}
	if (!has_doubt || v8_wrapper_of(&functions->heap, bytecode) == functions->all.data[known].wrapper)
		return v8_function_of_shared(functions, functions->all.data[known].shared);
	*map_slot(&functions->shared_by_bytecode, bytecode) = NO_ID;
	return NO_ID;
}

static uint32_t seek_owner(struct v8_functions *functions, uint64_t bytecode, const uint64_t hints[V8_HINTS])
{
	uint32_t id = find_hinted(functions, bytecode, hints);
	if (id != NO_ID || (id = find_searched(functions, bytecode)) != NO_ID)
		return id;
	search_scripts(functions, bytecode);
	return find_searched(functions, bytecode);
}

uint32_t v8_function_of_bytecode(struct v8_functions *functions, uint64_t bytecode,
				 const uint64_t hints[V8_HINTS])
{
	uint32_t known = map_get(&functions->by_bytecode, bytecode);
	uint32_t id = known == NO_ID ? NO_ID : check_owner(functions, known, hints);
	if (id == known && has_bytecode(functions, id, bytecode))
		return id;
	if (!has_bytecode(functions, id, bytecode)) {
		/* Then it has been moved or flushed since the sample. */
		if (!v8_cast(&functions->heap, bytecode, functions->heap.layout->bytecode_type))
			return known;
		id = seek_owner(functions, bytecode, hints);
	}
	if (id != NO_ID)
		v8_note_bytecode(functions, id);
	return id;
}

uint32_t v8_function_successor(struct v8_functions *functions, uint32_t id, const uint64_t hints[V8_HINTS])
{
	const struct v8_function *function = &functions->all.data[id];
	if (!is_in_doubt(functions, id))
		return id;
	return function->bytecode ? v8_function_of_bytecode(functions, function->bytecode, hints)
				  : v8_function_of_shared(functions, function->shared);
}
