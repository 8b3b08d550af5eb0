/* Processes and mappings over time, and what becomes of their samples. */
#include <dirent.h>
#include <elf.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "elf_fixture.h"
#include "resolve/processes/processes.h"
#include "resolve/resolver.h"
#include "resolve/state.h"
#include "support.h"

enum { RSP = 7, RIP = 16 };
enum { ENTRY = 0x1100, F = 0x1200, G = 0x1300, H = 0x1400, LARGE = 0x1500 };
enum { LARGE_FRAME = 1 << 18 };
enum { BIAS = 0x500000, PID = 10 };
#define IN(function) (BIAS + (function) + 8)

struct scene {
	char *library;
	struct builder builder;
	struct resolver *resolver;
	struct strbuf text;
};

static char *write_library(void)
{
	const struct fixture_function functions[] = {
		{ENTRY, 0x40, .rules = BYTES(DW_CFA_undefined, RIP)},
		{F, .size = 0x40},
		{G, .size = 0x40},
		{H, .size = 0x40},
		{LARGE, 0x40, .rules = BYTES(DW_CFA_def_cfa_offset, 0x80, 0x80, LARGE_FRAME >> 14)}};
	return fixture_write((struct fixture){functions, ARRAY_LEN(functions), ENTRY});
}

static void start_resolver(struct scene *scene, struct resolver_options options)
{
	resolver_destroy(scene->resolver);
	options.machine = EM_X86_64;
	scene->resolver = resolver_create(&scene->builder, &options);
}

static int set_up(void **state)
{
	struct scene *scene = *state = xcalloc(1, sizeof *scene);
	scene->library = write_library();
	builder_init(&scene->builder);
	start_resolver(scene, (struct resolver_options){0});
	return 0;
}

static int tear_down(void **state)
{
	struct scene *scene = *state;
	resolver_destroy(scene->resolver);
	builder_deinit(&scene->builder);
	strbuf_deinit(&scene->text);
	unlink(scene->library);
	free(scene->library);
	free(scene);
	return 0;
}

/* Where the loader would map the library's code. */
static void map(struct scene *scene, int32_t pid, const char *path)
{
	resolver_map(scene->resolver,
		     &(struct mapping_event){
			     .pid = pid, .start = BIAS + 0x1000, .size = 0x1000, .path = str_from(path)});
}

static void sample_at(struct scene *scene, int32_t pid, uint64_t address)
{
	resolver_add_sample(scene->resolver,
			    &(struct raw_sample){.pid = pid, .tid = pid, .user = {&address, 1}});
}

/* Flushes, and compares the new samples' stacks, separated by spaces. The library's name is left out. */
static void assert_stacks(struct scene *scene, const char *expected)
{
	resolver_flush(scene->resolver);
	struct profile *profile = scene->builder.profile;
	AUTO_VEC id_vec frames = {0};
	scene->text.len = 0;
	vec_foreach (sample, &profile->samples) {
		stacks_frames(&profile->stacks, sample->stack, &frames);
		for (size_t i = 0; i < frames.len; i++) {
			uint32_t function = profile->frames.data[frames.data[i]].function;
			struct str name = profile_str(profile, profile->functions.data[function].name);
			str_strip_prefix(&name, str_basename(str_from(scene->library)));
			strbuf_printf(&scene->text, "%s%.*s",
				      i			? ";"
				      : scene->text.len ? " "
							: "",
				      STR_ARG(name));
		}
	}
	profile->samples.len = 0;
	assert_string_equal(strbuf_cstr(&scene->text), expected);
}

static void unnamed_addresses_merge_by_function(void **state)
{
	struct scene *scene = *state;
	for (int by_address = 0; by_address < 2; by_address++) {
		start_resolver(scene, (struct resolver_options){.addresses = by_address});
		map(scene, PID, scene->library);
		uint64_t chain[] = {IN(F), IN(F), BIAS + G + 0x40, 0x42};
		resolver_add_sample(scene->resolver,
				    &(struct raw_sample){.pid = PID, .user = {chain, 4}, .end = END_CUT});
		assert_stacks(scene, by_address ? "[truncated];[unknown 0x41];+0x133f;+0x1207;+0x1208"
						: "[truncated];[unknown];+0x1300;+0x1200;+0x1200");
	}
}

static void every_placement_finds_the_bias(void **state)
{
	struct scene *scene = *state;
	const uint64_t starts[] = {[PLACED_AT_OFFSET] = 0x1000,
				   [PLACED_AT_BIAS] = 0,
				   [PLACED_AT_BASE] = 0x1000,
				   [PLACED_AT_TEXT] = 0x1000,
				   [PLACED_AT_ENTRY] = ENTRY};
	for (int32_t pid = 0; pid < (int32_t)ARRAY_LEN(starts); pid++) {
		struct mapping_event event = {pid, pid, BIAS + starts[pid], .path = str_from(scene->library)};
		resolver_map(scene->resolver, &event);
		sample_at(scene, pid, IN(G));
		assert_stacks(scene, "+0x1300");
		assert_false(resolver_is_mapped(scene->resolver, pid, BIAS + 0x2000));
	}
}

static void samples_see_the_mappings_of_their_time(void **state)
{
	struct scene *scene = *state;
	map(scene, PID, "/gone/a");
	sample_at(scene, PID, IN(F));
	resolver_fork(scene->resolver, PID, PID, 11, 11);
	map(scene, PID, "/gone/b");
	sample_at(scene, PID, IN(F));
	sample_at(scene, 11, IN(F));
	resolver_exec(scene->resolver, 11);
	sample_at(scene, 11, IN(F));
	map(scene, 11, "/gone/c");
	sample_at(scene, 11, IN(F));
	assert_stacks(scene, "a+0x208 b+0x208 a+0x208 [unknown] c+0x208");

	resolver_unmap(scene->resolver, PID, BIAS + F, BIAS + G);
	sample_at(scene, PID, IN(ENTRY));
	sample_at(scene, PID, IN(F));
	sample_at(scene, PID, IN(G));
	assert_stacks(scene, "b+0x108 [unknown] b+0x308");
}

static void a_reused_pid_is_a_new_process(void **state)
{
	struct scene *scene = *state;
	map(scene, PID, "/gone/parent");
	map(scene, 11, "/gone/first");
	resolver_exit(scene->resolver, 11, 11);
	sample_at(scene, 11, IN(F));
	resolver_fork(scene->resolver, PID, PID, 11, 11);
	for (int32_t pid = 100; pid < 100 + 2 * EXITS_REMEMBERED; pid++) {
		resolver_fork(scene->resolver, PID, PID, pid, pid);
		resolver_exit(scene->resolver, pid, pid);
	}
	sample_at(scene, 11, IN(F));
	sample_at(scene, 100, IN(F));
	assert_stacks(scene, "first+0x208 parent+0x208 [unknown]");
}

static void a_process_outlives_its_main_thread(void **state)
{
	struct scene *scene = *state;
	resolver_rename(scene->resolver, PID, PID, STR("main"));
	map(scene, PID, "/gone/a");
	for (int32_t tid = 100; tid < 100 + 2 * EXITS_REMEMBERED; tid++) {
		resolver_fork(scene->resolver, PID, PID, PID, tid);
		resolver_exit(scene->resolver, PID, tid == 100 ? PID : tid);
	}
	assert_true(resolver_is_mapped(scene->resolver, PID, IN(F)));
}

static size_t count_open_files(void)
{
	size_t count = 0;
	DIR *folder = opendir("/proc/self/fd");
	assert_non_null(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static void many_short_programs_keep_few_files_open(void **state)
{
	enum { PROGRAMS = 1500 };
	struct scene *scene = *state;
	start_resolver(scene, (struct resolver_options){.live = true});
	for (int32_t i = 0; i < PROGRAMS; i++) {
		AUTO(free) char *path = write_library();
		int32_t pid = INT32_MAX - i; /* no such process, so the file is found by its path */
		chmod(path, 0644);	     /* with nobody's rights, as its user is unknown */
		map(scene, pid, path);
		unlink(path);
		sample_at(scene, pid, IN(F));
		resolver_exit(scene->resolver, pid, pid);
	}
	assert_in_range(count_open_files(), 0, 400);
	resolver_finish(scene->resolver);
	const struct profile *profile = scene->builder.profile;
	assert_int_equal(profile->samples.len, PROGRAMS);
	for (size_t id = 1; id < profile->modules.len; id++)
		assert_int_equal(profile->modules.data[id].state, MODULE_STRIPPED);
}

/* This process stands in for the live one: `live` is its stack, and the copy is of `copied`. */
static enum stack_end sample_joined(struct scene *scene, uint64_t *live, struct str copied, struct str now)
{
	memcpy(live, now.ptr, now.len);
	struct stack_piece piece = {(uintptr_t)live, copied};
	struct snapshot snapshot = {IN(F), {[RSP] = (uintptr_t)live}, 1 << RSP, &piece, 1, .may_join = true};
	return resolver_add_sample(scene->resolver, &(struct raw_sample){.pid = PID,
									 .tid = getpid(),
									 .time = clock_ns(CLOCK_MONOTONIC),
									 .snapshot = &snapshot});
}

static void a_join_needs_the_live_stack_to_agree(void **state)
{
	struct scene *scene = *state;
	uint64_t live[4];
	map(scene, PID, scene->library);
	struct str copy = WORDS(IN(F), IN(G));
	assert_int_equal(sample_joined(scene, live, copy, WORDS(IN(F), IN(H), IN(H), IN(ENTRY))),
			 END_COPY_EXHAUSTED);
	assert_int_equal(sample_joined(scene, live, copy, WORDS(IN(F), IN(G), IN(H), 0)), END_COPY_EXHAUSTED);
	assert_int_equal(sample_joined(scene, live, copy, WORDS(0, IN(G), IN(H), IN(ENTRY))), END_JOINED);
	/* The thread has moved on, but these frames were seen before. */
	assert_int_equal(sample_joined(scene, live, copy, WORDS(0, 0, 0, 0)), END_JOINED);
	assert_stacks(scene,
		      "[truncated];+0x1300;+0x1200;+0x1200 [truncated];+0x1300;+0x1200;+0x1200 "
		      "+0x1100;+0x1400;+0x1300;+0x1200;+0x1200 +0x1100;+0x1400;+0x1300;+0x1200;+0x1200");
}

static void other_callers_above_the_same_frames_withdraw_a_join(void **state)
{
	struct scene *scene = *state;
	uint64_t live[4];
	map(scene, PID, scene->library);
	struct str copy = WORDS(IN(G));
	assert_int_equal(sample_joined(scene, live, copy, WORDS(IN(G), IN(F), IN(ENTRY))), END_JOINED);
	resolver_repeat_sample(scene->resolver, 0, 1);
	assert_int_equal(sample_joined(scene, live, copy, WORDS(IN(G), IN(H), IN(ENTRY))),
			 END_COPY_EXHAUSTED);
	assert_stacks(scene,
		      "[truncated];+0x1300;+0x1200 [truncated];+0x1300;+0x1200 [truncated];+0x1300;+0x1200");
}

/* G has two callers, so a frame within it that was seen under only one may just be rare. */
static void within_ambiguous_frames_a_join_needs_several_sightings(void **state)
{
	struct scene *scene = *state;
	uint64_t live[4];
	map(scene, PID, scene->library);
	SCOPED(strbuf_deinit) struct strbuf expected = {0};
	for (int i = 0; i < 5; i++) {
		sample_joined(scene, live, WORDS(IN(F), IN(G)), WORDS(IN(F), IN(G), IN(F), IN(ENTRY)));
		strbuf_printf(&expected, "+0x1100;+0x1200;+0x1300;+0x1200;+0x1200 ");
	}
	sample_joined(scene, live, WORDS(IN(H), IN(G)), WORDS(IN(H), IN(G), IN(H), IN(ENTRY)));
	strbuf_printf(&expected, "[truncated];+0x1300;+0x1400;+0x1200");
	assert_stacks(scene, strbuf_cstr(&expected));
}

static bool is_resident(void *page)
{
	unsigned char state = 0;
	assert_int_equal(mincore(page, 1, &state), 0);
	return state & 1;
}

/* The join itself reads only the far end of the frame. */
static void the_untouched_page_that_ended_a_copy_does_not_end_the_next(void **state)
{
	struct scene *scene = *state;
	size_t page = (size_t)getpagesize(), size = 2 * (size_t)LARGE_FRAME;
	char *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(stack, size, MADV_NOHUGEPAGE);
	uint64_t *sp = (uint64_t *)(stack + page) - 1;
	sp[0] = IN(LARGE);
	sp[LARGE_FRAME / sizeof *sp] = IN(ENTRY);
	map(scene, PID, scene->library);
	assert_false(is_resident(stack + page));
	assert_int_equal(sample_joined(scene, sp, WORDS(IN(LARGE)), WORDS(IN(LARGE))), END_JOINED);
	assert_true(is_resident(stack + page));
	munmap(stack, size);
}

static void a_missing_file_gives_one_warning(void **state)
{
	struct scene *scene = *state;
	map(scene, PID, "/gone/a");
	struct snapshot snapshot = {IN(F), {[RSP] = 0x7000}, .known = 0x1ffff};
	assert_int_equal(
		resolver_add_sample(scene->resolver, &(struct raw_sample){.pid = PID, .snapshot = &snapshot}),
		END_NO_BINARY);
	map(scene, PID, "/gone/never-sampled");
	resolver_finish(scene->resolver);
	const struct profile *profile = scene->builder.profile;
	assert_int_equal(profile->warnings.len, 1);
	assert_non_null(strstr(profile_string(profile, profile->warnings.data[0]), "no names for /gone/a:"));
}

static void next_profile(struct scene *scene, const struct builder_mark *mark, struct stack_handle *kept)
{
	resolver_end_profile(scene->resolver);
	profile_destroy(
		resolver_next_profile(scene->resolver, mark, &(stack_handle_list){&kept, kept != NULL, 0}));
}

static void a_handle_outlasts_its_thread_and_if_kept_its_profile(void **state)
{
	struct scene *scene = *state;
	struct builder_mark mark = builder_mark(&scene->builder);
	map(scene, PID, scene->library);
	struct raw_sample sample = {.pid = PID, .tid = PID, .user = {(uint64_t[]){IN(F), IN(G)}, 2}};
	struct stack_handle kept = resolver_unwind(scene->resolver, &sample), forgotten = kept;
	resolver_exec(scene->resolver, PID);
	assert_stacks(scene, "");
	resolver_add_at(scene->resolver, kept, &(struct raw_sample){.weight = 1});
	assert_stacks(scene, "+0x1300;+0x1200");
	for (int i = 0; i < 3; i++)
		next_profile(scene, &mark, &kept);
	resolver_add_at(scene->resolver, kept, &(struct raw_sample){.weight = 1});
	resolver_add_at(scene->resolver, forgotten, &(struct raw_sample){.weight = 1});
	assert_stacks(scene, "+0x1300;+0x1200 [truncated]");
}

static void the_next_profile_keeps_what_runs_and_drops_what_is_gone(void **state)
{
	enum { PROFILES = 20, PROCESSES = 100 };
	struct scene *scene = *state;
	uint32_t marker = builder_named_frame(&scene->builder, STR("[marker]"), FRAME_MARKER);
	struct builder_mark mark = builder_mark(&scene->builder);
	resolver_rename(scene->resolver, PID, PID, STR("lasting"));
	map(scene, PID, scene->library);
	sample_at(scene, PID, IN(F));
	unlink(scene->library);
	for (int32_t pid = 1000; pid < 1000 + PROFILES * PROCESSES; pid++) {
		AUTO(free) char *path = xasprintf("/gone/%d", pid);
		map(scene, pid, path);
		sample_at(scene, pid, IN(F));
		resolver_exit(scene->resolver, pid, pid);
		if (pid % PROCESSES == PROCESSES - 1)
			next_profile(scene, &mark, NULL);
	}
	assert_in_range(scene->resolver->processes.all.len, 2, 2 + EXITS_REMEMBERED);
	assert_in_range(scene->resolver->modules.all.len, 3, 3 + EXITS_REMEMBERED + 2 * PROCESSES);
	resolver_add_sample(scene->resolver, &(struct raw_sample){.pid = PID,
								  .tid = PID,
								  .user = {(uint64_t[]){IN(G)}, 1},
								  .leaf_marker = marker});
	assert_stacks(scene, "+0x1300;[marker]");
	const struct profile *profile = scene->builder.profile;
	assert_int_equal(profile->modules.len, 2);
	assert_string_equal(profile_string(profile, vec_last(&profile->threads).name), "lasting");
}

#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE_TEST(unnamed_addresses_merge_by_function),
		SCENE_TEST(every_placement_finds_the_bias),
		SCENE_TEST(samples_see_the_mappings_of_their_time),
		SCENE_TEST(a_reused_pid_is_a_new_process),
		SCENE_TEST(a_process_outlives_its_main_thread),
		SCENE_TEST(many_short_programs_keep_few_files_open),
		SCENE_TEST(a_join_needs_the_live_stack_to_agree),
		SCENE_TEST(other_callers_above_the_same_frames_withdraw_a_join),
		SCENE_TEST(within_ambiguous_frames_a_join_needs_several_sightings),
		SCENE_TEST(the_untouched_page_that_ended_a_copy_does_not_end_the_next),
		SCENE_TEST(a_missing_file_gives_one_warning),
		SCENE_TEST(a_handle_outlasts_its_thread_and_if_kept_its_profile),
		SCENE_TEST(the_next_profile_keeps_what_runs_and_drops_what_is_gone),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
