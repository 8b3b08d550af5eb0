/* A whole symbol source, as CONTRIBUTING.md describes: it names generated code after its page. */
#include <elf.h>

#include "binary/sources.h"
#include "resolve/resolver.h"
#include "support.h"

enum { PID = 10, CODE = 0x7000, PAGE = 0x1000 };

static const struct symbol_frame first_page[] = {{"page", "", "toy.txt", "toy.txt", .line = 1},
						 {"inlined", "", "toy.txt", "toy.txt", .line = 2}};

static void *open_toy(const struct code_origin *origin)
{
	return origin->pid == PID ? (void *)first_page : NULL;
}

static void look_up(void *frames, struct symbol_query *queries, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (queries[i].frame_count || queries[i].address - CODE >= PAGE)
			continue;
		queries[i].frames = frames;
		queries[i].frame_count = ARRAY_LEN(first_page);
	}
}

static const struct symbol_source toy_source = {.kind = CODE_GENERATED, .open = open_toy, .lookup = look_up};

static void assert_innermost(const struct profile *profile, size_t sample, const char *name, bool inlined)
{
	const struct stack *stack = &profile->stacks.data[profile->samples.data[sample].stack];
	const struct frame *frame = &profile->frames.data[stack->frame];
	assert_str(profile_str(profile, profile->functions.data[frame->function].name), name);
	assert_int_equal(frame->inlined, inlined);
}

static void one_row_gives_its_frames_to_a_profile(void **state)
{
	const struct symbol_source *const table[] = {&elf_source, &perf_map_source, &toy_source, NULL};
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	struct resolver *resolver = resolver_create(
		&builder, &(struct resolver_options){.machine = EM_X86_64, .symbol_sources = table});
	const struct {
		int32_t pid;
		uint64_t address;
	} samples[] = {{PID, CODE + 8}, {PID, CODE + PAGE}, {PID + 1, CODE + 8}};
	for (size_t i = 0; i < ARRAY_LEN(samples); i++) {
		int32_t pid = samples[i].pid;
		resolver_map(resolver,
			     &(struct mapping_event){
				     .pid = pid, .start = CODE, .size = CODE, .path = STR("//anon")});
		resolver_add_sample(resolver,
				    &(struct raw_sample){.pid = pid, .user = {&samples[i].address, 1}});
	}
	resolver_finish(resolver);
	resolver_destroy(resolver);
	assert_innermost(builder.profile, 0, "inlined", true);
	assert_innermost(builder.profile, 1, "[jit]", false);
	assert_innermost(builder.profile, 2, "[jit]", false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(one_row_gives_its_frames_to_a_profile)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
