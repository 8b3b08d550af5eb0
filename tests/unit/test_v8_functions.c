/* V8's functions, in a small heap that this process holds. */
#include <unistd.h>

#include "base/clock.h"
#include "runtimes/v8/owners.h"
#include "support.h"

enum { SCRIPT_NUMBER = 8 }; /* the index of a word */
enum { FUNCTION = 100, SHARED = 200, SCRIPT, BYTECODE, CODE };
enum { OBJECT_WORDS = 16, MOST_OBJECTS = 32 };

static const struct v8_file file = {.layout = {.map_type = 8,
					       .first_function_type = FUNCTION,
					       .function_shared = 8,
					       .shared_type = SHARED,
					       .shared_name = 16,
					       .shared_script = 24,
					       .script_type = SCRIPT,
					       .script_source = 8,
					       .script_name = 16,
					       .bytecode_type = BYTECODE,
					       .code_type = CODE,
					       .code_positions = 16,
					       .bytecode_wrapper = -1}};

/* With these as its first and third fields. */
static uint64_t new_object(uint64_t type, uint64_t first, uint64_t third)
{
	static uint64_t words[MOST_OBJECTS][OBJECT_WORDS];
	static size_t count;
	assert_true(count + 2 <= MOST_OBJECTS);
	uint64_t *map = words[count++], *object = words[count++];
	map[1] = type;
	object[0] = (uintptr_t)map + 1;
	object[1] = first;
	object[3] = third;
	return (uintptr_t)object + 1;
}

static uint32_t sample(struct v8_functions *functions, uint64_t bytecode, uint64_t closure)
{
	memory_begin_sample(&functions->heap.process->memory, getpid(), monotonic_ns());
	return v8_function_of_bytecode(functions, bytecode, (uint64_t[V8_HINTS]){closure});
}

static void bytecode_is_followed_when_it_moves_behind_baseline_code(void **state)
{
	SCOPED(script_frames_deinit) struct script_frames frames;
	script_frames_init(&frames);
	struct runtime_process process = {.frames = &frames};
	SCOPED(v8_functions_deinit) struct v8_functions functions = {.heap = {&process, &file, &file.layout}};
	uint64_t before = new_object(BYTECODE, 0, 0), after = new_object(BYTECODE, 0, 0);
	uint64_t code = new_object(CODE, before, 0),
		 shared = new_object(SHARED, code, new_object(SCRIPT, 0, 0));
	uint64_t closure = new_object(FUNCTION, shared, 0);
	assert_int_not_equal(sample(&functions, before, closure), NO_ID);

	((uint64_t *)(uintptr_t)(code - 1))[1] = after;
	/* Another function's bytecode may lie there now. */
	assert_int_equal(sample(&functions, before, 0), NO_ID);
	uint32_t id = sample(&functions, after, closure);
	assert_int_not_equal(id, NO_ID);
	assert_int_equal(functions.all.data[id].shared, shared);
	memory_deinit(&process.memory);
}

static void a_new_script_at_all_the_old_addresses_is_another(void **state)
{
	SCOPED(script_frames_deinit) struct script_frames frames;
	script_frames_init(&frames);
	struct runtime_process process = {.frames = &frames};
	SCOPED(v8_functions_deinit) struct v8_functions functions = {.heap = {&process, &file, &file.layout}};
	uint64_t bytecode = new_object(BYTECODE, 0, 0), script = new_object(SCRIPT, 0, 0);
	uint64_t closure = new_object(FUNCTION, new_object(SHARED, bytecode, script), 0);
	uint32_t former = sample(&functions, bytecode, closure);

	((uint64_t *)(uintptr_t)(script - 1))[SCRIPT_NUMBER] = UINT64_C(1) << 32;
	uint32_t next = sample(&functions, bytecode, closure);
	assert_true(next != NO_ID && next != former);
	memory_deinit(&process.memory);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytecode_is_followed_when_it_moves_behind_baseline_code),
		cmocka_unit_test(a_new_script_at_all_the_old_addresses_is_another),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
