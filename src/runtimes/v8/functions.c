#include "runtimes/v8/functions.h"

#include "profile/names.h"

#define FUNCTION_TYPES 17	  /* from JSFunction on */
#define MOST_INLINED_VARIABLES 75 /* from this many on, a scope keeps their names in a table */

/* Fields for which there are no constants, and the slots of a ScopeInfo. */
enum { SHARED_DATA = 8, DEBUG_INFO_SCRIPT = 24, INTERPRETER_DATA_BYTECODE = 8, BYTECODE_POSITIONS = 32 };
enum { SCOPE_VARIABLE_COUNT = 2, SCOPE_START = 3 };

void v8_functions_deinit(struct v8_functions *functions)
{
	vec_foreach (function, &functions->all)
		vec_deinit(&function->positions);
	vec_deinit(&functions->all);
	vec_deinit(&functions->searched);
	map_deinit(&functions->by_shared);
	map_deinit(&functions->by_bytecode);
	map_deinit(&functions->shared_by_bytecode);
	v8_scripts_deinit(&functions->scripts);
}

uint64_t v8_bytecode_of(const struct v8_heap *heap, uint64_t data)
{
	const struct v8_layout *layout = heap->layout;
	if (v8_cast(heap, data, layout->code_type))
		data = v8_field(heap, data, layout->code_positions - 8);
	if (v8_cast(heap, data, layout->interpreter_data_type))
		data = v8_field(heap, data, INTERPRETER_DATA_BYTECODE);
	return v8_cast(heap, data, layout->bytecode_type);
}

static uint64_t scope_slot(const struct v8_heap *heap, uint64_t scope, int64_t slot)
{
	return v8_field(heap, scope, 8 + 8 * slot);
}

/* After its variables, a scope has the function's name, a number, and for a function the name that was
 * inferred from where it stands. Its first character comes next, or from 12.8 before the variables. */
static int32_t read_scope(const struct v8_heap *heap, uint64_t scope, struct strbuf *name)
{
	int64_t variables = v8_integer(scope_slot(heap, scope, SCOPE_VARIABLE_COUNT));
	int64_t slot = heap->layout->scope_variables + variables +
		       (variables < MOST_INLINED_VARIABLES ? variables : 1);
	v8_add_string(heap, scope_slot(heap, scope, slot), name);
	slot += 2;
	if (v8_is_object(scope_slot(heap, scope, slot)) && !name->len)
		v8_add_string(heap, scope_slot(heap, scope, slot), name);
	slot += v8_is_object(scope_slot(heap, scope, slot));
	return v8_integer(
		scope_slot(heap, scope, heap->layout->scope_variables > SCOPE_START ? SCOPE_START : slot));
}

uint64_t v8_bytecode_of_shared(const struct v8_heap *heap, uint64_t shared)
{
	return v8_bytecode_of(heap, v8_field(heap, shared, SHARED_DATA));
}

/* Bytecode may be moved while the baseline code that leads to it stays, and another's may take its place. A
 * new script may get all the addresses of one that has been collected, but not its number. */
static uint64_t identify(const struct v8_heap *heap, uint64_t shared)
{
	uint64_t script = v8_field(heap, shared, heap->layout->shared_script);
	return hash_pair(v8_field(heap, shared, heap->layout->shared_name) +
				 v8_bytecode_of_shared(heap, shared),
			 script + v8_script_number(heap, script));
}

static void read_function(struct v8_functions *functions, struct v8_function *function)
{
	const struct v8_heap *heap = &functions->heap;
	const struct v8_layout *layout = heap->layout;
	struct script_frames *frames = heap->process->frames;
	uint64_t script = v8_field(heap, function->shared, layout->shared_script);
	if (v8_cast(heap, script, layout->debug_info_type))
		script = v8_field(heap, script, DEBUG_INFO_SCRIPT);
	function->script = v8_scripts_find(&functions->scripts, heap, script);
	if (function->script == NO_ID)
		return;
	function->bytecode = v8_bytecode_of_shared(heap, function->shared);
	int32_t positions = layout->bytecode_wrapper < 0 ? BYTECODE_POSITIONS : layout->bytecode_wrapper + 8;
	v8_read_positions(heap, v8_field(heap, function->bytecode, positions), &function->positions);

	SCOPED(strbuf_deinit) struct strbuf name = {0};
	uint64_t scope = v8_field(heap, function->shared, layout->shared_name);
	int32_t start = v8_cast(heap, scope, layout->scope_info_type) ? read_scope(heap, scope, &name) : -1;
	v8_add_string(heap, scope, &name);
	const struct v8_script *source = &functions->scripts.all.data[function->script];
	function->function = script_function(
		frames,
		(struct script_function){
			.name = script_string(frames, name.len ? strbuf_str(&name) : STR(ANONYMOUS_NAME)),
			.module = source->file,
			.file = source->file,
			.line = v8_script_line(source, start),
			.kind = FRAME_SCRIPT,
			.is_local = true});
}

static bool is_current(struct v8_functions *functions, uint32_t id)
{
	struct v8_function *function = id == NO_ID ? NULL : &functions->all.data[id];
	const struct target_memory *memory = &functions->heap.process->memory;
	if (!function || tenure_is_fresh(&function->tenure, memory))
		return function;
	if (identify(&functions->heap, function->shared) != function->identity)
		return false;
	tenure_extend(&function->tenure, memory);
	return true;
}

bool v8_is_same_function(const struct v8_functions *functions, uint32_t a, uint32_t b)
{
	return a != NO_ID && b != NO_ID && functions->all.data[a].function == functions->all.data[b].function;
}

uint64_t v8_wrapper_of(const struct v8_heap *heap, uint64_t bytecode)
{
	return heap->layout->bytecode_wrapper < 0 ? 0
						  : v8_field(heap, bytecode, heap->layout->bytecode_wrapper);
}

/* An earlier search may have found a former owner, which must not come back. */
void v8_note_bytecode(struct v8_functions *functions, uint32_t id)
{
	struct v8_function *all = functions->all.data;
	uint32_t *owner = map_slot(&functions->by_bytecode, all[id].bytecode), former = *owner;
	*owner = id;
	all[id].wrapper = v8_wrapper_of(&functions->heap, all[id].bytecode);
	if (former != id)
		*map_slot(&functions->shared_by_bytecode, all[id].bytecode) = NO_ID;
	if (former != id && former != NO_ID)
		tenure_follow(&all[id].tenure, &all[former].tenure,
			      v8_is_same_function(functions, id, former));
}

/* Compiled code keeps the index of a function, so one that has changed gets a new one. */
uint32_t v8_function_of_shared(struct v8_functions *functions, uint64_t shared)
{
	const struct v8_heap *heap = &functions->heap;
	uint32_t id = map_get(&functions->by_shared, shared);
	if (is_current(functions, id))
		return id;
	if (!v8_cast(heap, shared, heap->layout->shared_type))
		return id;
	struct v8_function function = {.shared = shared, .identity = identify(heap, shared)};
	function.tenure = tenure_begin(&heap->process->memory);
	read_function(functions, &function);
	id = *map_slot(&functions->by_shared, shared) = (uint32_t)vec_push(&functions->all, function);
	if (function.bytecode)
		v8_note_bytecode(functions, id);
	return id;
}

uint32_t v8_function_of_closure(struct v8_functions *functions, uint64_t closure)
{
	const struct v8_heap *heap = &functions->heap;
	if ((uint32_t)(v8_type(heap, closure) - heap->layout->first_function_type) >= FUNCTION_TYPES)
		return NO_ID;
	return v8_function_of_shared(functions, v8_field(heap, closure, heap->layout->function_shared));
}

uint32_t v8_function_frame(struct v8_functions *functions, uint32_t id, int32_t character,
			   uint32_t inlined_into)
{
	const struct v8_function *function = &functions->all.data[id];
	struct script_frames *frames = functions->heap.process->frames;
	if (!function->function)
		return inlined_into;
	uint32_t line = v8_script_line(&functions->scripts.all.data[function->script], character);
	return script_frame(frames, function->function,
			    line ? line : frames->functions.data[function->function].line, inlined_into);
}
