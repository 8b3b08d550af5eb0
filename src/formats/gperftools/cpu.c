#include "formats/gperftools/cpu.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "formats/gperftools/raw_stacks.h"
#include "formats/import.h"

struct words {
	struct cursor bytes;
	size_t size;
};

static uint64_t next_word(struct words *words)
{
	return words->size == sizeof(uint64_t) ? cursor_u64(&words->bytes) : cursor_u32(&words->bytes);
}

/* Finds the size and byte order of the words, and leaves them at the first record. The period is 0 if there
 * is no header. */
static uint64_t read_header(struct cursor file, struct words *words)
{
	for (unsigned attempt = 0; attempt < 4; attempt++) {
		*words = (struct words){file, attempt < 2 ? sizeof(uint64_t) : sizeof(uint32_t)};
		words->bytes.swap = attempt % 2;
		uint64_t header[5];
		for (size_t i = 0; i < ARRAY_LEN(header); i++)
			header[i] = next_word(words);
		if (!words->bytes.failed && !header[0] && header[1] == 3 && !header[2] && !header[4] &&
		    header[3] <= UINT32_MAX)
			return header[3];
	}
	return 0;
}

bool gperftools_is_cpu(struct str head)
{
	struct words words;
	return read_header(cursor_over("", head, 0), &words);
}

static void read_stack(struct raw_stacks *raw, struct words addresses)
{
	uint64_t leaf = next_word(&addresses);
	if (!addresses.bytes.failed)
		vec_push(&raw->addresses, leaf);
	/* The leaf comes from the signal's context, and some unwinders find it once more. */
	for (bool is_second = true; addresses.bytes.left; is_second = false) {
		uint64_t address = next_word(&addresses);
		if (!is_second || address != leaf)
			vec_push(&raw->addresses, address - 1);
	}
}

/* Up to the last record, or to what is wrong. */
static struct error *read_records(struct raw_stacks *raw, struct words *words, int64_t period)
{
	struct builder *builder = raw->builder;
	uint32_t metric = builder_metric(builder, STR("cpu"), STR(UNIT_NANOSECONDS), METRIC_SAMPLED);
	for (;;) {
		uint64_t offset = words->bytes.offset, count = next_word(words), depth = next_word(words);
		struct words addresses = {cursor_slice(&words->bytes, depth > words->bytes.left
									      ? UINT64_MAX
									      : depth * words->size),
					  words->size};
		struct sample sample = sample_untimed(metric, 0, 0);
		if (words->bytes.failed || count > UINT32_MAX ||
		    __builtin_mul_overflow(count, period, &sample.weight))
			return error_new("%s+0x%" PRIx64 ": the profile is cut short or damaged",
					 raw->source->path, offset);
		if (!count)
			return NULL;
		read_stack(raw, addresses);
		sample.stack = raw_stacks_end_stack(raw);
		builder_set_count(builder, &sample, (uint32_t)count);
		vec_push(&raw->samples, sample);
	}
}

static bool is_signal_plumbing(struct str name)
{
	return str_find(name, STR("::prof_handler")) ||
	       str_starts_with(name, STR("ProfileHandler::SignalHandler")) ||
	       str_starts_with(name, STR("__restore"));
}

/* Old versions leave the profiler's signal handler between the leaf and its caller. pprof guesses that any
 * caller which nearly all stacks share is that handler, and so drops main from a small program. */
static void trim_handler(const struct profile *profile, id_vec *frames)
{
	while (frames->len > 1 &&
	       is_signal_plumbing(profile_str(
		       profile, function_of_frame(profile, frames->data[frames->len - 2])->name))) {
		uint32_t leaf = vec_pop(frames);
		vec_last(frames) = leaf;
	}
}

struct error *gperftools_read_cpu(const struct source *source, struct builder *builder)
{
	struct str bytes;
	TRY(import_whole_input(source->input, &bytes));
	struct words words;
	uint64_t microseconds = read_header(cursor_over(source->path, bytes, 0), &words);
	SCOPED(raw_stacks_deinit) struct raw_stacks raw = {.source = source, .builder = builder};
	builder_warn_unfinished(builder, read_records(&raw, &words, (int64_t)microseconds * 1000),
				"showing what came before");
	for (struct str rest = cursor_bytes(&words.bytes, words.bytes.left); rest.len;)
		raw_stacks_map(&raw, str_split(&rest, '\n'));
	return raw_stacks_finish(&raw, trim_handler);
}
