#include "cli/recording/top_source.h"

#include <poll.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "formats/cairn/writer.h"
#include "formats/load.h"

#define REFRESH_NS (900 * NS_PER_MS)

enum {
	POLL_MS = 50,
	MOST_ENTRIES = 1000000, /* of stacks, sums and threads; past it the figures start afresh */
};

struct top_source {
	const struct recorder_options *options;
	struct target target;
	struct builder builder;
	struct recorder *recorder;

	pthread_t thread;
	bool has_thread;
	bool is_stopping;	/* atomic */
	struct profile *newest; /* atomic; both are taken by the browser */
	struct error *failure;
};

static bool have_one_sum(const struct sample *a, const struct sample *b)
{
	return a->stack == b->stack && a->thread == b->thread && a->metric == b->metric && a->end == b->end &&
	       a->labels == b->labels && a->count + b->count < LARGE_COUNT;
}

/* Leaves one entry for each thread, stack and metric. */
static void sum_samples(struct profile *profile)
{
	SCOPED(table_deinit) struct table sums = {0};
	struct sample *samples = profile->samples.data;
	size_t kept = 0;
	vec_foreach (sample, &profile->samples) {
		struct probe probe = table_probe(&sums, hash_pair(id_pair(sample->thread, sample->stack),
								  id_pair(sample->metric, sample->labels)));
		uint32_t id = table_next(&sums, &probe);
		while (id != NO_ID && !have_one_sum(&samples[id], sample))
			id = table_next(&sums, &probe);
		if (id == NO_ID) {
			samples[table_insert(&sums, &probe, kept++)] = *sample;
		} else {
			samples[id].weight += sample->weight;
			samples[id].count += sample->count;
			samples[id].time = sample->time;
		}
	}
	profile->samples.len = kept;
}

/* By way of the file format, which knows every part of a profile. */
static struct error *copy_profile(const struct profile *profile, struct profile **copy)
{
	AUTO(free) char *bytes = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&bytes, &size);
	if (!memory)
		alloc_failed();
	AUTO(cairn_writer_destroy) struct cairn_writer *writer = cairn_writer_create(memory);
	struct error *err = cairn_writer_finish(writer, profile);
	fclose(memory);
	TRY(err);
	AUTO(input_destroy)
	struct input *input = input_from_memory("the live profile", (struct str){bytes, size});
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	TRY(load_input(input, &(struct read_options){0}, &builder));
	return builder_finish(&builder, copy);
}

static struct error *start_afresh(struct top_source *source)
{
	recorder_destroy(TAKE(source->recorder));
	builder_deinit(&source->builder);
	builder_init(&source->builder);
	TRY(recorder_create(source->options, &source->target, &source->builder, &source->recorder));
	recorder_resume(source->recorder);
	return NULL;
}

static struct error *publish(struct top_source *source)
{
	struct profile *profile = source->builder.profile, *copy;
	recorder_flush(source->recorder);
	sum_samples(profile);
	TRY(copy_profile(profile, &copy));
	profile_destroy(__atomic_exchange_n(&source->newest, copy, __ATOMIC_ACQ_REL));
	bool is_full = profile->stacks.len + profile->samples.len + profile->threads.len > MOST_ENTRIES;
	return is_full && !target_has_ended(&source->target) ? start_afresh(source) : NULL;
}

static void *keep_recording(void *context)
{
	struct top_source *source = context;
	struct error *err = NULL;
	int64_t publish_at = monotonic_ns() + REFRESH_NS / 2;
	while (!err && !__atomic_load_n(&source->is_stopping, __ATOMIC_RELAXED)) {
		poll(&(struct pollfd){recorder_fd(source->recorder), POLLIN, 0}, 1, POLL_MS);
		recorder_work(source->recorder);
		if (monotonic_ns() >= publish_at) {
			err = publish(source);
			publish_at = monotonic_ns() + REFRESH_NS;
		}
	}
	__atomic_store_n(&source->failure, err, __ATOMIC_RELEASE);
	return NULL;
}

struct error *top_source_create(const struct target_options *target, const struct recorder_options *options,
				struct top_source **result)
{
	AUTO(top_source_destroy) struct top_source *source = xcalloc(1, sizeof *source);
	source->options = options;
	TRY(target_init(&source->target, target));
	TRY(start_afresh(source));
	TRY(publish(source));
	TRY(start_background_thread(&source->thread, keep_recording, source));
	source->has_thread = true;
	*result = TAKE(source);
	return NULL;
}

void top_source_destroy(struct top_source *source)
{
	if (!source)
		return;
	__atomic_store_n(&source->is_stopping, true, __ATOMIC_RELAXED);
	if (source->has_thread)
		pthread_join(source->thread, NULL);
	recorder_destroy(source->recorder);
	builder_deinit(&source->builder);
	target_deinit(&source->target);
	profile_destroy(source->newest);
	error_destroy(source->failure);
	free(source);
}

struct error *top_source_next(void *context, struct profile **fresh)
{
	struct top_source *source = context;
	TRY(__atomic_exchange_n(&source->failure, NULL, __ATOMIC_ACQ_REL));
	*fresh = __atomic_exchange_n(&source->newest, NULL, __ATOMIC_ACQ_REL);
	return NULL;
}

bool top_source_has_ended(void *context)
{
	const struct top_source *source = context;
	return target_has_ended(&source->target);
}
