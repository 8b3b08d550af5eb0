#include "support.h"

#include <pthread.h>

#include "capture/bpf/protocol.h"
#include "capture/bpf/reassembly.h"
#include "capture/bpf/ring_progress.h"
#include "capture/host/cpus.h"
#include "capture/host/kernel_version.h"
#include "capture/perf/rings/ring_reading.h"
#include "capture/processes/cgroups.h"

static void lists_of_cpus(void **state)
{
	AUTO_VEC id_vec cpus = {0};
	assert_true(cpus_parse(STR("8,0-2,1\n"), &cpus));
	assert_int_equal(cpus.len, 4);
	assert_memory_equal(cpus.data, ((uint32_t[]){0, 1, 2, 8}), 4 * sizeof *cpus.data);
	assert_true(cpus_contain(&cpus, 8));
	assert_false(cpus_contain(&cpus, 3));
	SCOPED(strbuf_deinit) struct strbuf list = {0};
	cpus_format(&cpus, &list);
	assert_str(strbuf_str(&list), "0-2,8");
	const char *const wrong[] = {"", "x", "1-", "-1", "2-1", "1,,2", "0-99999999999"};
	for (size_t i = 0; i < ARRAY_LEN(wrong); i++)
		assert_false(cpus_parse(str_from(wrong[i]), &cpus));
}

static void kernels_that_can_freeze(void **state)
{
	static const struct {
		struct utsname names;
		const char *signature;
		bool can_freeze;
	} kernels[] = {
		{{.release = "5.18.19"}, "", false},
		{{.release = "5.19.0-46-generic", .version = "#47~22.04.1-Ubuntu SMP"}, "", true},
		{{.release = "6.0.12-300.fc37.x86_64"}, "", true},
		{{.release = "6.1.35"}, "", true},
		{{.release = "6.1.36"}, "", false},
		{{.release = "6.1.0-9-amd64", .version = "#1 SMP Debian 6.1.27-1 (2023-05-08)"}, "", true},
		{{.release = "6.1.0-10-amd64", .version = "#1 SMP Debian 6.1.38-2 (2023-07-27)"}, "", false},
		{{.release = "6.1.0-1023-oem"}, "Ubuntu 6.1.0-1023.23-oem 6.1.53\n", false},
		{{.release = "6.2.16"}, "", true},
		{{.release = "6.3.9-arch1-1"}, "", true},
		{{.release = "6.3.10"}, "", false},
		{{.release = "6.4.0"}, "", false},
		{{.release = "7.0.1"}, "", false},
	};
	for (size_t i = 0; i < ARRAY_LEN(kernels); i++)
		assert_int_equal(kernel_can_freeze_on_user_reads(kernel_version_parse(
					 &kernels[i].names, str_from(kernels[i].signature))),
				 kernels[i].can_freeze);
}

static void the_cgroup_of_a_process(void **state)
{
	assert_str(cgroup_choose_path(STR("0::/system.slice/a.service\n")), "/system.slice/a.service");
	assert_str(cgroup_choose_path(STR("4:cpu,cpuacct:/docker/1f\n1:name=systemd:/\n0::/\n")),
		   "/docker/1f");
	assert_str(cgroup_choose_path(STR("0::/\n")), "/");
	assert_true(cgroup_is_within(STR("/a/b/c"), "/sys/fs/cgroup/a/b/"));
	assert_false(cgroup_is_within(STR("/a/bb"), "/sys/fs/cgroup/a/b"));
	assert_false(cgroup_is_within(STR("/a"), "/sys/fs/cgroup/a/b"));
}

static void batch_deinit(struct record_batch *batch)
{
	vec_foreach (record, &batch->records)
		free(*record);
	vec_deinit(&batch->records);
}

static void past_the_budget_samples_are_counted_and_small_records_still_fit(void **state)
{
	SCOPED(batch_deinit) struct record_batch batch = {.budget = 100000};
	record_batch_add(&batch, record_batch_reserve(&batch, 0, 1, batch.budget));
	assert_null(record_batch_reserve(&batch, 0, 1, 8));
	assert_int_equal(batch.dropped, 1);
	AUTO(free) struct record *without_stack = record_batch_reserve(&batch, 0, 0, 8);
	assert_non_null(without_stack);
	AUTO(free) struct record *side_band = record_batch_reserve_side_band(&batch, 8);
	assert_non_null(side_band);
	record_batch_release(&batch, batch.records.data[0]);
	AUTO(free) struct record *sample = record_batch_reserve(&batch, 0, 1, 8);
	assert_non_null(sample);
}

static const writer_vec one_writer = {(const struct event_source *[]){NULL}, 1, 1};
#define REASSEMBLY                                            \
	{                                                     \
		.writers = &one_writer, .most_bytes = 1 << 20 \
	}

static void add_header(struct reassembly *reassembly, struct record_batch *batch, uint32_t sequence,
		       uint32_t pieces)
{
	const struct wire_header header = {.tag = {WIRE_HEADER, sequence},
					   .user = WIRE_USER_WHOLE,
					   .pieces = pieces,
					   .bytes = 4 * pieces};
	reassembly_add(reassembly, (struct str){(const char *)&header, sizeof header}, batch);
}

static void add_entry(struct reassembly *reassembly, struct record_batch *batch, struct wire_piece piece,
		      const char text[4])
{
	struct {
		struct wire_piece piece;
		char bytes[8];
	} entry = {.piece = piece};
	memcpy(entry.bytes, text, 4);
	reassembly_add(reassembly, (struct str){(const char *)&entry, sizeof entry}, batch);
}

static void add_piece(struct reassembly *reassembly, struct record_batch *batch, uint32_t sequence,
		      uint64_t address, const char text[4])
{
	add_entry(reassembly, batch, (struct wire_piece){{WIRE_STACK, sequence}, 4, 0, address}, text);
}

static void a_payload_comes_in_pieces(void **state)
{
	SCOPED(batch_deinit) struct record_batch batch = {.budget = 100000};
	SCOPED(reassembly_deinit) struct reassembly reassembly = REASSEMBLY;
	const struct wire_piece part = {{WIRE_PAYLOAD, 7}, 4, PAYLOAD_OWN, 0};
	add_header(&reassembly, &batch, 7, 3);
	add_piece(&reassembly, &batch, 7, 0x100, "stck");
	add_entry(&reassembly, &batch, part, "one ");
	add_entry(&reassembly, &batch, part, "two ");
	assert_int_equal(batch.records.len, 1);
	assert_str(batch.records.data[0]->payloads[PAYLOAD_OWN], "one two ");
	assert_int_equal(record_payload(batch.records.data[0], PAYLOAD_TRACEPOINT).left, 0);
}

static void a_malformed_piece_costs_its_sample_only(void **state)
{
	const struct wire_piece wrong[] = {
		{{WIRE_STACK, 1}, 8, 0, 0},		       /* more than the header announced */
		{{WIRE_STACK, 1}, 4000, 0, 0},		       /* more than the entry holds */
		{{WIRE_PAYLOAD, 1}, 4, PAYLOAD_TYPE_COUNT, 0}, /* no such type */
	};
	SCOPED(batch_deinit) struct record_batch batch = {.budget = 100000};
	SCOPED(reassembly_deinit) struct reassembly reassembly = REASSEMBLY;
	for (size_t i = 0; i < ARRAY_LEN(wrong); i++) {
		add_header(&reassembly, &batch, 1, 1);
		add_entry(&reassembly, &batch, wrong[i], "bad!");
	}
	add_header(&reassembly, &batch, 2, 1 << 28);
	reassembly_add(&reassembly, STR(""), &batch);
	assert_int_equal(batch.dropped, ARRAY_LEN(wrong) + 2);
	assert_int_equal(batch.in_use, 0);
	add_header(&reassembly, &batch, 3, 1);
	add_piece(&reassembly, &batch, 3, 0x100, "good");
	assert_int_equal(batch.records.len, 1);
}

static void pieces_find_their_sample_around_an_interruption_and_a_hole(void **state)
{
	SCOPED(batch_deinit) struct record_batch batch = {.budget = 100000};
	SCOPED(reassembly_deinit) struct reassembly reassembly = REASSEMBLY;
	add_header(&reassembly, &batch, 10, 3);
	add_piece(&reassembly, &batch, 10, 0x100, "one ");
	add_header(&reassembly, &batch, 11, 1);
	add_piece(&reassembly, &batch, 11, 0x100, "else");
	add_piece(&reassembly, &batch, 12, 0x104, "lost");
	add_piece(&reassembly, &batch, 10, 0x104, "two ");
	add_piece(&reassembly, &batch, 10, 0x900, "far ");

	assert_int_equal(batch.records.len, 2);
	assert_str(batch.records.data[0]->pieces[0].bytes, "else");
	const struct snapshot *outer = &batch.records.data[1]->snapshot;
	assert_int_equal(outer->piece_count, 2);
	assert_str(outer->pieces[0].bytes, "one two ");
	assert_int_equal(outer->pieces[1].address, 0x900);
}

static void a_ring_is_complete_only_up_to_a_read_that_has_been_made_good(void **state)
{
	struct ring_progress progress = {0};
	assert_int_equal(ring_progress_update(&progress, 10, 100, 108), 10);
	assert_int_equal(ring_progress_update(&progress, 20, 200, 150), 10);
	assert_int_equal(ring_progress_update(&progress, 30, 300, 150), 10);
	assert_int_equal(ring_progress_update(&progress, 40, 400, 250), 20); /* another writer holds it now */
	assert_int_equal(ring_progress_update(&progress, 50, 500, 399), 20);
	assert_int_equal(ring_progress_update(&progress, 60, 500, 500), 60);
}

static void keep_body(void *context, const struct perf_record *record)
{
	strbuf_add(context, (struct str){record->body.at, record->body.left});
}

static bool keep_whole(const void *context, const struct perf_record *record, struct str *stack)
{
	return true;
}

static void a_record_that_runs_over_the_end_of_its_ring(void **state)
{
	struct {
		struct perf_event_mmap_page page;
		char data[32];
	} memory = {.page = {.data_offset = sizeof memory.page, .data_tail = 48, .data_head = 72}};
	memcpy(memory.data + 16, &(struct perf_event_header){.size = 24}, 8);
	memcpy(memory.data + 24, "the end,", 8);
	memcpy(memory.data, "then on.", 8);
	struct rings rings = {.each = {&(struct ring){.page = &memory.page}, 1, 1},
			      .bytes = sizeof memory.data};
	SCOPED(strbuf_deinit) struct strbuf bodies = {0};
	SCOPED(ring_reader_deinit) struct ring_reader reader;
	ring_reader_init(&reader, &rings, keep_whole, NULL);
	ring_reader_read(&reader, keep_body, &bodies);
	assert_str(strbuf_str(&bodies), "the end,then on.");
	assert_int_equal(memory.page.data_tail, 72);
}

static void *keep_rescuing(void *context)
{
	struct ring_reader *reader = context;
	while (__atomic_load_n(&reader->rings->each.data->page->time_enabled, __ATOMIC_RELAXED))
		ring_reader_rescue(reader);
	return NULL;
}

static void expect_next_number(void *context, const struct perf_record *record)
{
	struct cursor body = record->body;
	assert_int_equal(cursor_u64(&body), (*(uint64_t *)context)++);
}

/* This thread plays the kernel too, and the page's `time_enabled` keeps the others going. */
static void threads_that_race_for_a_ring_pass_each_record_on_once(void **state)
{
	struct numbered {
		struct perf_event_header header;
		uint64_t number;
	};
	struct {
		struct perf_event_mmap_page page;
		struct numbered data[64];
	} memory = {.page = {.data_offset = sizeof memory.page, .time_enabled = 1}};
	struct rings rings = {.each = {&(struct ring){.page = &memory.page}, 1, 1},
			      .bytes = sizeof memory.data};
	SCOPED(ring_reader_deinit) struct ring_reader reader;
	ring_reader_init(&reader, &rings, keep_whole, NULL);
	pthread_t rescuers[2];
	for (size_t i = 0; i < ARRAY_LEN(rescuers); i++)
		pthread_create(&rescuers[i], NULL, keep_rescuing, &reader);
	uint64_t written = 0, read = 0;
	while (written < 200000) {
		for (size_t i = 0; i < 50; i++, written++) {
			memory.data[written % ARRAY_LEN(memory.data)] =
				(struct numbered){{.size = sizeof(struct numbered)}, written};
			__atomic_add_fetch(&memory.page.data_head, sizeof(struct numbered), __ATOMIC_RELEASE);
		}
		ring_reader_read(&reader, expect_next_number, &read);
		assert_int_equal(read, written);
	}
	__atomic_store_n(&memory.page.time_enabled, 0, __ATOMIC_RELAXED);
	for (size_t i = 0; i < ARRAY_LEN(rescuers); i++)
		pthread_join(rescuers[i], NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_of_cpus),
		cmocka_unit_test(kernels_that_can_freeze),
		cmocka_unit_test(the_cgroup_of_a_process),
		cmocka_unit_test(past_the_budget_samples_are_counted_and_small_records_still_fit),
		cmocka_unit_test(pieces_find_their_sample_around_an_interruption_and_a_hole),
		cmocka_unit_test(a_payload_comes_in_pieces),
		cmocka_unit_test(a_malformed_piece_costs_its_sample_only),
		cmocka_unit_test(a_ring_is_complete_only_up_to_a_read_that_has_been_made_good),
		cmocka_unit_test(threads_that_race_for_a_ring_pass_each_record_on_once),
		cmocka_unit_test(a_record_that_runs_over_the_end_of_its_ring),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
