#include "formats/firefox/read.h"

#include <inttypes.h>

#include "base/json_reader.h"
#include "formats/firefox/frames.h"
#include "formats/import.h"

enum { MILLION = 1000000 };

/* The rows of one stack table and one frame table that samples have led to. Keys are (row, is a leaf). */
struct built_rows {
	struct map stacks, frames; /* the latter: into `frame_lists` */
	id_vec frame_lists;	   /* each a count, and then that many frames */
};

struct reader {
	struct builder *builder;
	struct frame_maker maker;
	const struct gecko_process *process;
	struct gecko_tables tables; /* all that the thread at hand sees; borrowed */
	struct built_rows built;
	u64_vec pending;
};

static void built_rows_deinit(struct built_rows *built)
{
	map_deinit(&built->stacks);
	map_deinit(&built->frames);
	vec_deinit(&built->frame_lists);
	*built = (struct built_rows){0};
}

static void reader_deinit(struct reader *reader)
{
	frame_maker_deinit(&reader->maker);
	built_rows_deinit(&reader->built);
	vec_deinit(&reader->pending);
}

static void choose_tables(struct reader *reader, const struct gecko_thread *thread)
{
	const struct gecko_tables *shared = &reader->process->shared;
	struct gecko_tables tables = thread->tables;
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		if (!tables.columns[column].len)
			tables.columns[column] = shared->columns[column];
	if (!tables.strings.len)
		tables.strings = shared->strings;
	if (!tables.libraries.len)
		tables.libraries = shared->libraries;
	if (tables.columns[STACK_FRAME].data != reader->tables.columns[STACK_FRAME].data)
		built_rows_deinit(&reader->built);
	reader->tables = tables;
}

static uint64_t row_key(int64_t row, bool is_leaf)
{
	return (uint64_t)row << 1 | is_leaf;
}

static struct error *extend(struct reader *reader, int64_t frame_row, bool is_leaf, uint32_t *stack)
{
	id_vec *lists = &reader->built.frame_lists;
	uint32_t *list = map_slot(&reader->built.frames, row_key(frame_row, is_leaf));
	if (*list == NO_ID || frame_row < 0) {
		AUTO_VEC id_vec frames = {0};
		if (!frame_maker_make(&reader->maker, reader->process, &reader->tables, frame_row, is_leaf,
				      &frames))
			return error_new("a stack has a frame that the tables lack");
		*list = (uint32_t)vec_push(lists, (uint32_t)frames.len);
		vec_append(lists, frames.data, frames.len);
	}
	for (uint32_t i = 1; i <= lists->data[*list]; i++)
		*stack = builder_stack(reader->builder, *stack, lists->data[*list + i]);
	return NULL;
}

/* Negative for a root. */
static int64_t prefix_of(const struct gecko_tables *tables, int64_t row)
{
	int64_t offset = cell_at(&tables->columns[STACK_PREFIX_OFFSET], row);
	return offset > 0 ? row - offset : cell_at(&tables->columns[STACK_PREFIX], row);
}

/* Only in Gecko is a frame another as a leaf than as a caller. */
static struct error *build_stack(struct reader *reader, int64_t row, uint32_t *stack)
{
	const cell_vec *frames = &reader->tables.columns[STACK_FRAME];
	bool is_leaf = reader->tables.columns[FRAME_LOCATION].len;
	reader->pending.len = 0;
	*stack = EMPTY_STACK;
	for (; row >= 0; row = prefix_of(&reader->tables, row), is_leaf = false) {
		if ((uint64_t)row >= frames->len || reader->pending.len == frames->len)
			return error_new("stack %" PRId64 " is not in the stack table, or is its own caller",
					 row);
		uint32_t known = map_get(&reader->built.stacks, row_key(row, is_leaf));
		if (known != NO_ID) {
			*stack = known;
			break;
		}
		vec_push(&reader->pending, row_key(row, is_leaf));
	}
	while (reader->pending.len) {
		uint64_t key = vec_pop(&reader->pending);
		TRY(extend(reader, frames->data[key >> 1], key & 1, stack));
		*map_slot(&reader->built.stacks, key) = *stack;
	}
	return NULL;
}

/* samply writes an id that has been used before as "4242.1". */
static int64_t parse_id(struct str text)
{
	int64_t id;
	return str_to_i64(str_split(&text, '.'), &id) ? id : NO_PID;
}

static uint32_t add_thread(struct builder *builder, const struct gecko_thread *thread)
{
	return builder_thread(builder,
			      (struct thread){.pid = parse_id(thread->pid),
					      .tid = parse_id(thread->tid),
					      .name = builder_string(builder, thread->name),
					      .process_name = builder_string(builder, thread->process_name)});
}

static uint32_t weight_metric(struct builder *builder, struct str type)
{
	if (str_equal(type, STR("tracing-ms")))
		return builder_metric(builder, STR("duration"), STR(UNIT_NANOSECONDS), METRIC_SAMPLED);
	if (str_equal(type, STR("bytes")))
		return builder_metric(builder, STR("memory"), STR("bytes"), METRIC_SAMPLED);
	return builder_metric(builder, STR("samples"), STR("samples"), METRIC_COUNTED);
}

/* A weight comes in millionths, which for milliseconds are nanoseconds. */
static void add_weight(struct builder *builder, struct sample sample, int64_t weight, bool is_time)
{
	weight = weight == NO_CELL ? MILLION : weight;
	bool has_fraction = !is_time && weight % MILLION;
	sample.weight = is_time || has_fraction ? weight : weight / MILLION;
	if (weight)
		import_sample(builder, sample, has_fraction ? FRACTION_DECIMALS : 0);
}

/* A sample is taken whether or not its thread runs, and says how long it has run since the last. */
static void add_cpu_time(struct reader *reader, struct sample sample, int64_t delta)
{
	struct str unit = reader->process->cpu_unit;
	int64_t scale = str_equal(unit, STR("ns")) ? 1 : str_equal(unit, STR("µs")) ? 1000 : 0;
	if (!scale || delta <= 0 || __builtin_mul_overflow(delta, scale, &sample.weight))
		return;
	uint32_t metric = builder_metric(reader->builder, STR("cpu"), STR(UNIT_NANOSECONDS), METRIC_SAMPLED);
	sample.metric = builder_metric_traits(reader->builder, metric, METRIC_DERIVED);
	builder_add_sample(reader->builder, sample);
}

/* `shift` leads from the times of the thread's process to the profile's. */
static struct error *read_thread(struct reader *reader, const struct gecko_thread *thread, int64_t shift)
{
	const cell_vec *columns = thread->tables.columns;
	if (!columns[SAMPLE_STACK].len)
		return NULL;
	choose_tables(reader, thread);
	struct sample sample =
		sample_untimed(weight_metric(reader->builder, thread->weight_type), EMPTY_STACK, 0);
	sample.thread = add_thread(reader->builder, thread);
	bool is_time = str_equal(thread->weight_type, STR("tracing-ms"));
	cost_t elapsed = 0;
	for (int64_t i = 0; (size_t)i < columns[SAMPLE_STACK].len; i++) {
		int64_t time = cell_at(&columns[SAMPLE_TIME], i),
			delta = cell_at(&columns[SAMPLE_TIME_DELTA], i);
		elapsed = delta == NO_CELL ? time : elapsed + delta;
		sample.time = cost_abs(elapsed + shift) < MAX_TIME ? (int64_t)(elapsed + shift) : NO_TIME;
		if (columns[SAMPLE_STACK].data[i] < 0)
			continue;
		TRY(build_stack(reader, columns[SAMPLE_STACK].data[i], &sample.stack));
		add_weight(reader->builder, sample, cell_at(&columns[SAMPLE_WEIGHT], i), is_time);
		add_cpu_time(reader, sample, cell_at(&columns[SAMPLE_CPU_DELTA], i));
	}
	return NULL;
}

static struct error *read_processes(struct reader *reader, const struct gecko_document *document)
{
	struct profile *profile = reader->builder->profile;
	int64_t start = vec_last(&document->processes).start;
	if (!profile->wall_zero && !profile->samples.len && !profile->calls.len)
		profile->wall_zero = start;
	int64_t zero = profile->wall_zero > 0 ? profile->wall_zero : start;
	for (size_t i = document->processes.len; i--;) {
		reader->process = &document->processes.data[i];
		int64_t shift = zero && reader->process->start ? reader->process->start - zero : 0;
		vec_foreach (thread, &reader->process->threads)
			TRY(error_wrap(read_thread(reader, thread, shift), "thread '%.*s'",
				       STR_ARG(thread->name)));
	}
	return NULL;
}

struct error *firefox_read(const struct source *source, struct builder *builder)
{
	SCOPED(gecko_document_deinit) struct gecko_document document = {0};
	TRY(gecko_document_read(&document, source->input));
	SCOPED(reader_deinit)
	struct reader reader = {.builder = builder, .maker = {.source = source, .builder = builder}};
	size_t first_sample = builder->profile->samples.len;
	AUTO(error_destroy) struct error *err = read_processes(&reader, &document);
	if (err && !document.cut_short)
		return error_wrap(TAKE(err), "%s", source->path);
	if (builder->profile->samples.len == first_sample)
		return error_new("%s: %s", source->path,
				 document.cut_short ? "it is cut short before its first whole thread"
						    : "no thread of this Firefox Profiler file has samples; "
						      "Cairn does not read markers");
	if (document.cut_short)
		import_warn_cut_short(builder, source->path);
	frame_maker_finish(&reader.maker);
	import_mark_truncated(builder, first_sample);
	return NULL;
}

/* The old Performance panel of the developer tools put its own markers first, which may fill the head. */
static bool is_devtools_recording(struct str head)
{
	return json_sniff_key(head, "label") == JSON_STRING &&
	       json_sniff_key(head, "duration") == JSON_NUMBER &&
	       json_sniff_key(head, "markers") == JSON_ARRAY;
}

enum fit firefox_sniff(struct str head)
{
	if (is_devtools_recording(head))
		return FIT_LIKELY;
	bool has_our_keys = json_sniff_key(head, "meta") == JSON_OBJECT || json_sniff_key(head, "libs") ||
			    json_sniff_key(head, "threads") == JSON_ARRAY ||
			    json_sniff_key(head, "counters") == JSON_ARRAY;
	static const char *const signs[] = {"\"preprocessedProfileVersion\"",
					    "\"stackwalk\"",
					    "\"markerSchema\"",
					    "\"breakpadId\"",
					    "\"frameTable\"",
					    "\"stackTable\""};
	for (size_t i = 0; has_our_keys && i < ARRAY_LEN(signs); i++)
		if (str_find(head, str_from(signs[i])))
			return FIT_CERTAIN;
	/* With sorted keys, the counters come first, and may be longer than the head. */
	return json_sniff_key(head, "counters") == JSON_ARRAY && head.len == SNIFF_BYTES ? FIT_POSSIBLE
											 : FIT_NONE;
}
