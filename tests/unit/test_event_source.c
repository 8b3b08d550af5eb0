/* A toy event source, and all that it takes: one `struct event_source`, and a row in the table. */
#include "support.h"

#include "base/clock.h"
#include "capture/recorder.h"
#include "capture/stream/source.h"

enum { TOY_VISIT = RECORD_OWN, VISITS = 3 };

struct toy {
	struct recording *recording;
	uint32_t metric;
	uint32_t made; /* the drain thread's */
};

static struct error *open_toy(struct recording *recording, void **state)
{
	struct toy *toy = *state = xcalloc(1, sizeof *toy);
	toy->recording = recording;
	toy->metric = builder_metric(recording->builder, STR("visitors"), STR("events"), METRIC_SAMPLED);
	strbuf_add(&recording->description, STR(", visitors"));
	return NULL;
}

/* Each visit has one more visitor than the one before, and they are made in the reverse order of their times.
 */
static void read_toy(void *state, struct record_batch *batch)
{
	struct toy *toy = state;
	for (int64_t now = monotonic_ns() - toy->recording->clock_offset; toy->made < VISITS; toy->made++) {
		uint32_t visitors = VISITS - toy->made;
		struct record *record = record_batch_reserve(batch, 0, 0, sizeof visitors);
		record->kind = TOY_VISIT;
		record->time = now - NS_PER_SECOND + visitors;
		record->pid = record->tid = getpid();
		record_add_payload(record, PAYLOAD_OWN,
				   (struct str){(const char *)&visitors, sizeof visitors});
		record_batch_add(batch, record);
	}
}

static void handle_toy(void *state, struct record **record)
{
	const struct toy *toy = state;
	struct cursor payload = record_payload(*record, PAYLOAD_OWN);
	resolver_add_sample(toy->recording->resolver, &(struct raw_sample){.pid = (*record)->pid,
									   .tid = (*record)->tid,
									   .time = (*record)->time,
									   .weight = cursor_u32(&payload),
									   .metric = toy->metric,
									   .end = END_NO_USER_STACK});
}

static const struct event_source toy_source = {
	.open = open_toy, .close = free, .read = read_toy, .handle = handle_toy};

static void a_toy_source_fills_a_profile_in_order_of_time(void **state)
{
	const struct recorder_options options = {.sources =
							 (const struct event_source *[]){&toy_source, NULL}};
	const struct target target = {.kind = TARGET_MACHINE};
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	AUTO(recorder_destroy) struct recorder *recorder = NULL;
	assert_null(recorder_create(&options, &target, &builder, &recorder));
	assert_string_equal(recorder_describe(recorder), ", visitors");
	recorder_resume(recorder);
	recorder_finish(recorder);
	assert_int_equal(builder.profile->samples.len, VISITS);
	for (size_t i = 0; i < VISITS; i++)
		assert_int_equal(builder.profile->samples.data[i].weight, i + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(a_toy_source_fills_a_profile_in_order_of_time)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
