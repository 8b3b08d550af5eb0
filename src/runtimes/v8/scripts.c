#include "runtimes/v8/scripts.h"

#include <sys/param.h>

#include "base/clock.h"

#define MOST_TRIES 4
#define FARTHEST_ROOT (16 << 10)
#define FIRST_SCRIPTS 4
#define LONGEST_SOURCE (64 << 20)
#define CHARACTERS_PER_READ (256 << 10)

/* Fields of a Script for which there are no constants. */
enum { SCRIPT_LINE_OFFSET = 24, SCRIPT_ID = 64, SCRIPT_FUNCTIONS = 88 };

void v8_scripts_deinit(struct v8_scripts *scripts)
{
	vec_foreach (script, &scripts->all)
		vec_deinit(&script->line_starts);
	vec_deinit(&scripts->all);
	map_deinit(&scripts->by_identity);
	map_deinit(&scripts->newest_by_isolate);
}

static bool find_lines(const struct v8_heap *heap, uint64_t source, id_vec *starts)
{
	AUTO_VEC v8_run_vec runs = {0};
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	if (!v8_string_runs(heap, source, LONGEST_SOURCE, &runs))
		return false;
	vec_push(starts, 0);
	uint32_t character = 0;
	vec_foreach (run, &runs) {
		for (size_t done = 0; done < run->count; done += CHARACTERS_PER_READ) {
			size_t size = MIN(run->count - done, CHARACTERS_PER_READ) * run->width;
			if (!memory_read_bytes(&heap->process->memory, run->address + done * run->width, size,
					       &text))
				return false;
			for (size_t at = 0; at < size; at += run->width, character++)
				if (text.data[at] == '\n' && (run->width == 1 || !text.data[at + 1]))
					vec_push(starts, character + 1);
		}
	}
	return true;
}

/* Each worker numbers its scripts anew, and an object's address lasts only until it is moved. */
static uint64_t identify(const struct v8_heap *heap, uint64_t object, struct v8_script *script)
{
	const struct v8_layout *layout = heap->layout;
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	v8_add_string(heap, v8_field(heap, object, layout->script_name), &name);
	struct str path = strbuf_str(&name);
	str_strip_prefix(&path, STR("file://"));
	script->file = script_string(heap->process->frames, path.len ? path : STR("[eval]"));
	script->first_line = 1 + (uint32_t)v8_integer(v8_field(heap, object, SCRIPT_LINE_OFFSET));
	uint32_t length = (uint32_t)v8_field(heap, v8_field(heap, object, layout->script_source),
					     layout->string_length);
	return hash_pair(v8_script_number(heap, object), id_pair(script->file, length));
}

/* A new script's name and source are young, and may be moved while they are read. */
static uint64_t read_script(const struct v8_heap *heap, uint64_t object, struct v8_script *script)
{
	uint64_t identity = 0;
	for (int tries = 0; tries < MOST_TRIES; tries++) {
		memory_refresh(&heap->process->memory);
		uint64_t source = v8_field(heap, object, heap->layout->script_source);
		identity = identify(heap, object, script);
		bool has_lines = find_lines(heap, source, &script->line_starts);
		memory_refresh(&heap->process->memory);
		if (has_lines && source == v8_field(heap, object, heap->layout->script_source))
			break;
		script->line_starts.len = 0;
	}
	return identity;
}

uint32_t v8_scripts_find(struct v8_scripts *scripts, const struct v8_heap *heap, uint64_t object)
{
	if (!v8_cast(heap, object, heap->layout->script_type))
		return NO_ID;
	struct v8_script script = {0};
	uint32_t id = map_get(&scripts->by_identity, identify(heap, object, &script));
	if (id == NO_ID)
		id = map_number(&scripts->by_identity, read_script(heap, object, &script));
	if (id == scripts->all.len)
		vec_push(&scripts->all, script);
	else
		vec_deinit(&script.line_starts);
	return id;
}

uint32_t v8_script_line(const struct v8_script *script, int32_t character)
{
	const id_vec *starts = &script->line_starts;
	size_t after = PARTITION_POINT(i, starts->len, (int64_t)starts->data[i] <= character);
	int32_t line = after ? (int32_t)(script->first_line + after - 1) : 0;
	return line > 0 ? (uint32_t)line : 0;
}

/* It is the one root that starts with weak references to scripts. */
static bool is_script_list(const struct v8_heap *heap, uint64_t value)
{
	for (uint32_t i = 0; i < FIRST_SCRIPTS; i++)
		if (v8_field(heap, value, V8_ARRAY_DATA + 8 * i) % 8 == 3 &&
		    v8_cast(heap, v8_element(heap, value, i), heap->layout->script_type))
			return true;
	return false;
}

uint64_t v8_scripts_of_isolate(struct v8_scripts *scripts, const struct v8_heap *heap, uint64_t roots)
{
	struct target_memory *memory = &heap->process->memory;
	for (uint32_t at = 8; roots && !scripts->list_root && at < FARTHEST_ROOT; at += 8)
		if (is_script_list(heap, memory_u64(memory, roots + at)))
			scripts->list_root = at;
	return scripts->list_root ? memory_u64(memory, roots + scripts->list_root) : 0;
}

/* A list's length follows its capacity: in the same word if both are plain numbers, and else in the next. */
static uint64_t last_of_list(const struct v8_heap *heap, uint64_t list)
{
	uint64_t word = v8_field(heap, list, 8);
	uint32_t index = (uint32_t)word ? (uint32_t)(word >> 32) - 1
					: (uint32_t)v8_integer(v8_field(heap, list, V8_ARRAY_DATA));
	return v8_element(heap, list, index);
}

void v8_scripts_watch(struct v8_scripts *scripts, const struct v8_heap *heap, uint64_t roots)
{
	uint64_t last = last_of_list(heap, v8_scripts_of_isolate(scripts, heap, roots));
	uint32_t number = (uint32_t)v8_integer(v8_script_number(heap, last));
	uint32_t *newest = map_slot(&scripts->newest_by_isolate, roots);
	if (!number || *newest != number)
		scripts->changed_at = monotonic_ns();
	*newest = number;
}

uint64_t v8_script_number(const struct v8_heap *heap, uint64_t script)
{
	return v8_field(heap, script, SCRIPT_ID);
}

uint64_t v8_script_functions(const struct v8_heap *heap, uint64_t value)
{
	return v8_field(heap, v8_cast(heap, value, heap->layout->script_type), SCRIPT_FUNCTIONS);
}
