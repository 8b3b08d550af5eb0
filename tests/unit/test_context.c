/* Labels, processes and the other context of samples, through the builder and the .cairn file. */
#include "base/clock.h"
#include "formats/cairn/chunk_writer.h"
#include "formats/cairn/writer.h"
#include "formats/load.h"
#include "profile/building/call_nesting.h"
#include "support.h"

struct file {
	FILE *stream;
	char *bytes;
	size_t size;
};

static void file_open(struct file *file)
{
	*file = (struct file){0};
	file->stream = open_memstream(&file->bytes, &file->size);
}

static void file_deinit(struct file *file)
{
	fclose(file->stream);
	free(file->bytes);
}

static void file_save(struct file *file, const struct profile *profile)
{
	file_open(file);
	AUTO(cairn_writer_destroy) struct cairn_writer *writer = cairn_writer_create(file->stream);
	assert_ok(cairn_writer_finish(writer, profile));
}

static struct profile *load(struct file *files, size_t count)
{
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	for (size_t i = 0; i < count; i++) {
		fflush(files[i].stream);
		AUTO(input_destroy)
		struct input *input = input_from_memory("file", (struct str){files[i].bytes, files[i].size});
		assert_ok(load_input(input, &(struct read_options){0}, &builder));
	}
	struct profile *profile = NULL;
	assert_ok(builder_finish(&builder, &profile));
	assert_int_equal(profile->warnings.len, 0);
	return profile;
}

static struct sample sample_at(struct builder *builder, int64_t time)
{
	struct sample sample =
		sample_untimed(builder_span_metric(builder, STR("nap"), METRIC_DERIVED), EMPTY_STACK, 5);
	sample.time = time;
	return sample;
}

static void labels_and_large_counts_come_back(void **state)
{
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	struct label labels[] = {
		label_number(builder_string(&builder, STR("fd")), -1),
		label_text(builder_string(&builder, STR("path")), builder_string(&builder, STR("/a")))};
	assert_int_equal(builder_labels(&builder, labels, 2), builder_labels(&builder, labels, 2));
	static const uint32_t counts[] = {1, LARGE_COUNT - 1, LARGE_COUNT, UINT32_MAX};
	for (size_t i = 0; i < 3 * ARRAY_LEN(counts); i++) {
		struct sample sample = sample_at(&builder, 10);
		sample.labels = builder_labels(&builder, labels, i % 3);
		builder_set_count(&builder, &sample, counts[i / 3]);
		builder_add_sample(&builder, sample);
	}
	SCOPED(file_deinit) struct file file;
	file_save(&file, builder.profile);
	AUTO(profile_destroy) struct profile *copy = load(&file, 1);
	assert_int_equal(copy->metrics.data[0].traits, METRIC_SPAN | METRIC_DERIVED);
	for (size_t i = 0; i < 3 * ARRAY_LEN(counts); i++) {
		const struct label_set *set = &copy->label_sets.data[copy->samples.data[i].labels];
		assert_int_equal(sample_count(copy, &copy->samples.data[i]), counts[i / 3]);
		assert_int_equal(set->len, i % 3);
		if (set->len == 2) {
			assert_int_equal(copy->labels.data[set->first].number, -1);
			assert_str(profile_str(copy, copy->labels.data[set->first + 1].text), "/a");
		}
	}
}

static void a_process_may_be_corrected_after_a_flush(void **state)
{
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	struct profile *profile = builder.profile;
	uint32_t process = builder_process(&builder, (struct process_info){7, 1, 2, NO_TIME, 0, 0});
	struct sample sample = sample_at(&builder, 10);
	sample.thread = builder_thread(&builder, (struct thread){.pid = 7, .tid = 7, .process = process});
	builder_add_sample(&builder, sample);
	SCOPED(file_deinit) struct file file;
	file_open(&file);
	AUTO(cairn_writer_destroy) struct cairn_writer *writer = cairn_writer_create(file.stream);
	assert_ok(cairn_writer_flush(writer, profile));
	profile->samples.len = 0;
	profile->processes.data[process].command = builder_string(&builder, STR("cc -c a.c"));
	profile->processes.data[process].end = 20;
	builder_property(&builder, STR("runtime"), STR("Lua"));
	assert_ok(cairn_writer_finish(writer, profile));

	AUTO(profile_destroy) struct profile *copy = load(&file, 1);
	const struct process_info *info =
		&copy->processes.data[copy->threads.data[copy->samples.data[0].thread].process];
	assert_int_equal(copy->processes.len, 2);
	assert_str(profile_str(copy, info->command), "cc -c a.c");
	assert_int_equal(info->end, 20);
	assert_string_equal(profile_property(copy, "runtime"), "Lua");
}

static void merged_files_line_up_by_the_wall_clock(void **state)
{
	struct file files[2];
	for (int64_t i = 0; i < 2; i++) {
		SCOPED(builder_deinit) struct builder builder;
		builder_init(&builder);
		builder.profile->wall_zero = 1000 + 500 * i;
		builder.profile->cpu_time_ns = 3;
		builder_add_sample(&builder, sample_at(&builder, 10));
		file_save(&files[i], builder.profile);
	}
	AUTO(profile_destroy) struct profile *merged = load(files, 2);
	assert_int_equal(merged->wall_zero + merged->samples.data[0].time, 1010);
	assert_int_equal(merged->wall_zero + merged->samples.data[1].time, 1510);
	assert_int_equal(merged->cpu_time_ns, 6);
	file_deinit(&files[0]);
	file_deinit(&files[1]);
}

/* Each recorder reads a start from /proc in hundredths of a second. A pid that comes round again is later. */
static void a_process_is_one_in_files_that_differ_by_a_tick_about_its_start(void **state)
{
	static const int64_t starts_ms[] = {1000, 1010, 990, 1100};
	struct file files[ARRAY_LEN(starts_ms)];
	for (size_t i = 0; i < ARRAY_LEN(files); i++) {
		SCOPED(builder_deinit) struct builder builder;
		builder_init(&builder);
		builder.profile->wall_zero = NS_PER_SECOND;
		struct process_info info = {7, 1, starts_ms[i] * NS_PER_MS, NO_TIME,
					    .command = builder_string(&builder, STR("serve"))};
		struct thread thread = {.pid = 7, .tid = 7, .process = builder_process(&builder, info)};
		struct sample sample = sample_at(&builder, 2 * NS_PER_SECOND + (int64_t)i);
		sample.thread = builder_thread(&builder, thread);
		builder_add_sample(&builder, sample);
		file_save(&files[i], builder.profile);
	}
	AUTO(profile_destroy) struct profile *merged = load(files, ARRAY_LEN(files));
	for (size_t i = 0; i < ARRAY_LEN(files); i++) {
		assert_int_equal(merged->threads.data[merged->samples.data[i].thread].process, i < 3 ? 1 : 2);
		file_deinit(&files[i]);
	}
}

/* main > outer > between > inner, of which outer and inner are probed. The recorder dies in the second outer.
 */
static void probed_calls_are_put_in_order_and_a_missing_one_is_added(void **state)
{
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	static const char *const names[] = {"main", "outer", "between", "inner"};
	uint32_t stacks[ARRAY_LEN(names)];
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		stacks[i] = builder_stack(&builder, i ? stacks[i - 1] : EMPTY_STACK,
					  builder_named_frame(&builder, str_from(names[i]), FRAME_USER));
	builder_trace_metric(&builder);
	builder.profile->has_probed_calls = true;
	const struct call as_they_ended[] = {
		{12, 3, stacks[3], 0, 0}, {10, 10, stacks[1], 0, 0}, {32, 4, stacks[3], 0, 0}};
	vec_append(&builder.profile->calls, as_they_ended, ARRAY_LEN(as_they_ended));
	SCOPED(file_deinit) struct file file;
	file_save(&file, builder.profile);

	AUTO(profile_destroy) struct profile *copy = load(&file, 1);
	const struct call expected[] = {
		as_they_ended[1], as_they_ended[0], {32, 4, stacks[1], 0, CALL_OPEN}, as_they_ended[2]};
	assert_int_equal(copy->calls.len, ARRAY_LEN(expected));
	assert_memory_equal(copy->calls.data, expected, sizeof expected);
	AUTO(free) uint32_t *enclosing = profile_enclosing_stacks(copy);
	assert_int_equal(enclosing[stacks[3]], stacks[1]);
	assert_int_equal(enclosing[stacks[1]], EMPTY_STACK);
}

static void put_row(struct chunk_writer *chunk, enum cairn_table table, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		chunk_put(chunk, values[i]);
	chunk_end_row(chunk, table);
	chunk_flush(chunk);
}

static void values_from_a_later_release_become_other(void **state)
{
	enum { LATER = 50 };
	SCOPED(file_deinit) struct file file;
	file_open(&file);
	SCOPED(chunk_writer_deinit) struct chunk_writer chunk;
	chunk_writer_init(&chunk, file.stream);
	put_row(&chunk, TABLE_FRAMES, (uint64_t[]){0, 0, 0, 0, LATER << 1}, 5);
	put_row(&chunk, TABLE_STACKS, (uint64_t[]){1, 1}, 2);
	put_row(&chunk, TABLE_METRICS, (uint64_t[]){0, 0, LATER, 0}, 4);
	put_row(&chunk, TABLE_FACTS, (uint64_t[]){FACT_MODULE_STATE, 0, LATER}, 3);
	put_row(&chunk, TABLE_SAMPLES, (uint64_t[]){0, zigzag(9), zigzag(1), 0, 1, 0, 0, LATER, 0, LATER},
		10);
	put_row(&chunk, (enum cairn_table)LATER, (uint64_t[]){1}, 1);
	put_row(&chunk, TABLE_END, (uint64_t[]){0}, 1);
	AUTO(profile_destroy) struct profile *profile = load(&file, 1);
	assert_int_equal(profile->frames.data[1].kind, FRAME_OTHER);
	assert_int_equal(profile->metrics.data[0].kind, METRIC_OTHER);
	assert_int_equal(profile->modules.data[0].state, MODULE_OTHER);
	assert_int_equal(profile->samples.data[0].end, END_OTHER);
	assert_int_equal(profile->samples.data[0].weight, 9);
}

static void a_column_of_no_labels_takes_no_space(void **state)
{
	struct file files[2];
	for (size_t i = 0; i < 2; i++) {
		file_open(&files[i]);
		SCOPED(chunk_writer_deinit) struct chunk_writer chunk;
		chunk_writer_init(&chunk, files[i].stream);
		chunk_put(&chunk, 1);
		if (i)
			chunk_put_optional(&chunk, 0);
		put_row(&chunk, TABLE_SAMPLES, NULL, 0);
		fflush(files[i].stream);
	}
	assert_int_equal(files[0].size, files[1].size);
	file_deinit(&files[0]);
	file_deinit(&files[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(labels_and_large_counts_come_back),
		cmocka_unit_test(a_process_may_be_corrected_after_a_flush),
		cmocka_unit_test(merged_files_line_up_by_the_wall_clock),
		cmocka_unit_test(a_process_is_one_in_files_that_differ_by_a_tick_about_its_start),
		cmocka_unit_test(probed_calls_are_put_in_order_and_a_missing_one_is_added),
		cmocka_unit_test(values_from_a_later_release_become_other),
		cmocka_unit_test(a_column_of_no_labels_takes_no_space),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
