/* Every reader, on a real file of its format cut short at many lengths: an error or a part, never a crash. */
#include "support.h"

#include <stdio.h>

#include "formats/load.h"

#define CORPUS CAIRN_SOURCE_DIR "/../shared/corpus/"

enum { EVERY_LENGTH_BELOW = 160, RANDOM_LENGTHS = 60 };

/* The number of samples and calls in the first `size` bytes, which are copied so that ASan sees their end. */
static size_t entries_in(struct str bytes, size_t size)
{
	AUTO(free) char *copy = memcpy(xmalloc(size), bytes.ptr, size);
	AUTO(input_destroy) struct input *input = input_from_memory("the-file", (struct str){copy, size});
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	struct error *err =
		load_input(input, &(struct read_options){.paths.sysroot = "/nonexistent"}, &builder);
	if (err) {
		assert_fails(err, "the-file");
		return 0;
	}
	AUTO(profile_destroy) struct profile *profile = NULL;
	assert_ok(builder_finish(&builder, &profile));
	return profile ? profile->samples.len + profile->calls.len : 0;
}

static void cut_at_many_lengths(void **state)
{
	const char *path = *state;
	if (access(path, R_OK) < 0 && !str_equal(str_from(getenv("CI")), STR("true"))) {
		print_message("needs ../shared/corpus\n");
		skip();
	}
	AUTO(input_destroy) struct input *input = NULL;
	struct str bytes;
	assert_ok(input_open(path, &input));
	assert_ok(input_peek_all(input, &bytes));
	bytes = str_head(bytes, 256 << 10);
	assert_true(entries_in(bytes, bytes.len) > 0);
	for (size_t size = 0; size < EVERY_LENGTH_BELOW && size < bytes.len; size++)
		entries_in(bytes, size);
	for (uint64_t seed = 0; seed < RANDOM_LENGTHS;)
		entries_in(bytes, random_below(&seed, bytes.len));
}

int main(void)
{
	static char *const paths[] = {
		CAIRN_SOURCE_DIR "/tests/data/version-1.cairn",
		CAIRN_SOURCE_DIR "/tests/data/stacks.bpftrace",
		CAIRN_SOURCE_DIR "/tests/data/heap.jemalloc",
		CAIRN_SOURCE_DIR "/tests/data/waits.bcc",
		CAIRN_SOURCE_DIR "/tests/data/full.austin",
		CAIRN_SOURCE_DIR "/tests/data/threads.macos_sample",
		CORPUS "firefox/gecko-2.json",
		CORPUS "firefox/processed-3.json",
		CORPUS "gperftools/cppbench.cpu",
		CORPUS "gperftools/cppbench.heap",
		CORPUS "perf-data/vector-gcc-zstd.perf.data",
		CORPUS "perf-data/vector-gcc-lbr.perf.data",
		CORPUS "perf-data/piped.header_features_aligned-6.12.perf.data",
		CORPUS "perf-script/simple-with-header.linux-perf.txt",
		CORPUS "dtrace/rust-names.txt",
		CORPUS "folded/differential.folded",
		CORPUS "pmcstat/v3-fbsd12head-westmere.pmclog",
		CORPUS "pmcstat/v10-fbsd15-pf.pmclog",
		CORPUS "pmcstat/soft-clock-dd.graph",
		CORPUS "pprof/rust.pb.gz",
		CORPUS "speedscope/two-sampled.speedscope.json",
		CORPUS "speedscope/simple.speedscope.json",
		CORPUS "cpuprofile/node-10.cpuprofile",
		CORPUS "cpuprofile/chrome-65-simple.cpuprofile",
		CORPUS "trace-event/chrome-unchunked.json",
		CORPUS "trace-event/simple-with-samples.json",
		CORPUS "callgrind/name-compression.callgrind",
	};
	struct CMUnitTest tests[ARRAY_LEN(paths)];
	for (size_t i = 0; i < ARRAY_LEN(paths); i++)
		tests[i] = (struct CMUnitTest){.name = strrchr(paths[i], '/') + 1,
					       .test_func = cut_at_many_lengths,
					       .initial_state = paths[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
