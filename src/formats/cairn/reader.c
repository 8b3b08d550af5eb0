#include "formats/cairn/reader.h"

#include <inttypes.h>

#include "base/map.h"
#include "formats/cairn/chunk_reader.h"
#include "profile/building/call_nesting.h"

struct reader {
	struct chunk_reader chunk;
	struct builder *builder;
	/* For each row of the file's tables, its id in the builder, which may hold other inputs. */
	id_vec ids[TABLE_COUNT];
	id_vec metric_decimals;
	struct map stack_moves;	  /* between the builder's ids */
	VEC(struct label) labels; /* those from `next_label` on are in no set yet */
	size_t next_label;
	bool has_probed_calls;
	struct map intervals; /* by the subject of their facts: among the profile's */
	int64_t shift;	      /* from the file's times to the builder's */
	uint64_t counters[COUNTER_COUNT], cpu_time_ns;
	bool omits_heap_history;
};

static void reader_deinit(struct reader *reader)
{
	chunk_reader_deinit(&reader->chunk);
	for (size_t i = 0; i < ARRAY_LEN(reader->ids); i++)
		vec_deinit(&reader->ids[i]);
	vec_deinit(&reader->metric_decimals);
	map_deinit(&reader->stack_moves);
	map_deinit(&reader->intervals);
	vec_deinit(&reader->labels);
}

static inline uint32_t translate(struct reader *reader, enum cairn_table table, uint64_t row)
{
	const id_vec *ids = &reader->ids[table];
	reader->chunk.bad_value |= row >= ids->len;
	return row < ids->len ? ids->data[row] : 0;
}

static inline uint32_t get_id(struct reader *reader, enum cairn_table table)
{
	return translate(reader, table, chunk_get(&reader->chunk));
}

static inline uint32_t get_id_by_delta(struct reader *reader, enum cairn_table table)
{
	return translate(reader, table, chunk_get_delta(&reader->chunk));
}

static inline uint32_t get_below(struct reader *reader, uint64_t bound)
{
	return chunk_check(&reader->chunk, chunk_get(&reader->chunk), bound);
}

static inline uint32_t known_or_other(uint64_t value, uint32_t count, uint32_t other)
{
	return value < count ? (uint32_t)value : other;
}

static inline int64_t get_time(struct reader *reader)
{
	int64_t time = (int64_t)chunk_get_delta(&reader->chunk);
	if (time != NO_TIME)
		reader->chunk.bad_value |= __builtin_add_overflow(time, reader->shift, &time);
	return time;
}

static struct str get_text(struct reader *reader)
{
	return profile_str(reader->builder->profile, get_id(reader, TABLE_STRINGS));
}

static void read_string(struct reader *reader)
{
	uint64_t size = chunk_get(&reader->chunk);
	vec_push(&reader->ids[TABLE_STRINGS],
		 builder_string(reader->builder, chunk_get_bytes(&reader->chunk, size)));
}

static void read_module(struct reader *reader)
{
	struct str path = get_text(reader), build_id = get_text(reader);
	vec_push(&reader->ids[TABLE_MODULES], builder_module(reader->builder, path, build_id));
}

static void read_function(struct reader *reader)
{
	struct function function = {.name = get_id_by_delta(reader, TABLE_STRINGS)};
	function.linkage_name = get_id_by_delta(reader, TABLE_STRINGS);
	function.module = get_id(reader, TABLE_MODULES);
	function.file = get_id(reader, TABLE_STRINGS);
	function.line = (uint32_t)chunk_get(&reader->chunk);
	uint64_t column = chunk_get_optional(&reader->chunk);
	function.is_local = column != 0;
	function.column = (uint16_t)(column - function.is_local);
	vec_push(&reader->ids[TABLE_FUNCTIONS], builder_function(reader->builder, function));
}

static void read_frame(struct reader *reader)
{
	struct frame frame = {.address = chunk_get_delta(&reader->chunk)};
	frame.function = get_id_by_delta(reader, TABLE_FUNCTIONS);
	frame.file = get_id_by_delta(reader, TABLE_STRINGS);
	frame.line = (uint32_t)chunk_get_delta(&reader->chunk);
	uint64_t first_kind = chunk_get(&reader->chunk), later_kind = chunk_get_optional(&reader->chunk);
	frame.kind = (uint8_t)known_or_other(later_kind ? later_kind : first_kind >> 1, FRAME_KIND_COUNT,
					     FRAME_OTHER);
	frame.inlined = first_kind & 1;
	frame.plumbing = chunk_get_optional(&reader->chunk) & FRAME_FLAG_PLUMBING;
	vec_push(&reader->ids[TABLE_FRAMES], builder_frame(reader->builder, frame));
}

static void read_stack(struct reader *reader)
{
	id_vec *stacks = &reader->ids[TABLE_STACKS];
	uint32_t parent = translate(reader, TABLE_STACKS, stacks->len - chunk_get(&reader->chunk));
	vec_push(stacks, builder_stack(reader->builder, parent, get_id(reader, TABLE_FRAMES)));
}

/* A row with the number of an earlier one corrects it. */
static void read_process(struct reader *reader)
{
	id_vec *ids = &reader->ids[TABLE_PROCESSES];
	uint32_t row = chunk_check(&reader->chunk, chunk_get_delta(&reader->chunk), ids->len + 1);
	struct process_info process = {.pid = (int64_t)chunk_get_delta(&reader->chunk)};
	process.parent_pid = (int64_t)chunk_get_delta(&reader->chunk);
	process.start = get_time(reader);
	process.end = get_time(reader);
	process.command = get_id_by_delta(reader, TABLE_STRINGS);
	process.cgroup = get_id(reader, TABLE_STRINGS);
	reader->chunk.bad_value |= row == 0;
	if (reader->chunk.bad_value)
		return;
	if (row == ids->len)
		vec_push(ids, builder_process(reader->builder, process));
	reader->builder->profile->processes.data[ids->data[row]] = process;
}

static void read_label(struct reader *reader)
{
	struct label label = {.name = get_id(reader, TABLE_STRINGS)};
	label.kind = known_or_other(chunk_get(&reader->chunk), LABEL_KIND_COUNT, LABEL_TEXT);
	label.text = get_id(reader, TABLE_STRINGS);
	label.number = (int64_t)unzigzag(chunk_get(&reader->chunk));
	vec_push(&reader->labels, label);
}

static void read_label_set(struct reader *reader)
{
	uint32_t count = get_below(reader, reader->labels.len - reader->next_label + 1);
	vec_push(&reader->ids[TABLE_LABEL_SETS],
		 count ? builder_labels(reader->builder, reader->labels.data + reader->next_label, count)
		       : 0);
	reader->next_label += count;
	if (reader->next_label == reader->labels.len)
		reader->next_label = reader->labels.len = 0;
}

static void read_property(struct reader *reader)
{
	struct str name = get_text(reader), value = get_text(reader);
	builder_property(reader->builder, name, value);
}

static void read_thread(struct reader *reader)
{
	struct thread thread = {.pid = (int64_t)chunk_get_delta(&reader->chunk)};
	thread.tid = (int64_t)chunk_get_delta(&reader->chunk);
	thread.name = get_id(reader, TABLE_STRINGS);
	thread.process_name = get_id(reader, TABLE_STRINGS);
	thread.process = translate(reader, TABLE_PROCESSES, chunk_get_optional(&reader->chunk));
	vec_push(&reader->ids[TABLE_THREADS], builder_thread(reader->builder, thread));
}

/* The first release stored none, and knew its two metrics of waits by name. */
static unsigned get_traits(struct reader *reader, struct str name, struct str unit)
{
	if (chunk_has_column(&reader->chunk))
		return (unsigned)chunk_get(&reader->chunk);
	if (!str_equal(unit, STR(UNIT_NANOSECONDS)))
		return 0;
	if (str_equal(name, STR(METRIC_WALL)))
		return METRIC_SPAN | METRIC_DERIVED;
	return str_equal(name, STR(METRIC_OFF_CPU)) ? METRIC_SPAN : 0;
}

static void read_metric(struct reader *reader)
{
	struct str name = get_text(reader), unit = get_text(reader);
	enum metric_kind kind = known_or_other(chunk_get(&reader->chunk), METRIC_KIND_COUNT, METRIC_OTHER);
	uint32_t metric = builder_metric(reader->builder, name, unit, kind);
	uint64_t decimals = chunk_get(&reader->chunk);
	reader->chunk.bad_value |= decimals != 0 && decimals != FRACTION_DECIMALS;
	unsigned traits = get_traits(reader, name, unit);
	if (!reader->builder->profile->metrics.data[metric].decimals)
		builder_metric_traits(reader->builder, metric, traits);
	if (decimals)
		builder_use_fractions(reader->builder, metric);
	vec_push(&reader->ids[TABLE_METRICS], metric);
	vec_push(&reader->metric_decimals, (uint32_t)decimals);
}

/* Reads a metric, and brings the weight to its scale, which another input may have raised. */
static inline uint32_t get_metric(struct reader *reader, int64_t *weight)
{
	uint64_t row = chunk_get(&reader->chunk);
	uint32_t metric = translate(reader, TABLE_METRICS, row);
	if (!reader->chunk.bad_value && !reader->metric_decimals.data[row] &&
	    reader->builder->profile->metrics.data[metric].decimals)
		reader->chunk.bad_value = __builtin_mul_overflow(*weight, FRACTION_SCALE, weight);
	return metric;
}

static bool is_omitted(const struct reader *reader, uint32_t metric)
{
	return reader->omits_heap_history && (reader->builder->profile->metrics.data[metric].traits &
					      (METRIC_DRAWN | METRIC_LEVEL)) == METRIC_DRAWN;
}

static void read_sample(struct reader *reader)
{
	struct sample sample = {.time = get_time(reader)};
	sample.weight = (int64_t)chunk_get_delta(&reader->chunk);
	sample.stack = get_id_by_delta(reader, TABLE_STACKS);
	sample.thread = get_id(reader, TABLE_THREADS);
	uint32_t count = (uint32_t)chunk_get(&reader->chunk);
	sample.metric = get_metric(reader, &sample.weight);
	sample.cpu = get_below(reader, NO_CPU + 1);
	sample.end = known_or_other(chunk_get(&reader->chunk), STACK_END_COUNT, END_OTHER);
	sample.labels = translate(reader, TABLE_LABEL_SETS, chunk_get_optional(&reader->chunk));
	builder_set_count(reader->builder, &sample, count);
	if (!reader->chunk.bad_value && !is_omitted(reader, sample.metric))
		builder_add_sample(reader->builder, sample);
}

static void read_call(struct reader *reader)
{
	reader->has_probed_calls |= reader->chunk.table == TABLE_PROBED_CALLS;
	struct call call = {.start = get_time(reader)};
	call.duration = (int64_t)chunk_get(&reader->chunk);
	call.stack = get_id(reader, TABLE_STACKS);
	call.thread = get_id(reader, TABLE_THREADS);
	call.flags = (uint8_t)chunk_get(&reader->chunk);
	if (!reader->chunk.bad_value)
		vec_push(&reader->builder->profile->calls, call);
}

static void read_freed_block(struct reader *reader)
{
	struct freed_block block = {.start = get_time(reader)};
	reader->chunk.bad_value |= __builtin_add_overflow(block.start, chunk_get(&reader->chunk), &block.end);
	block.bytes = (int64_t)chunk_get_delta(&reader->chunk);
	block.stack = get_id_by_delta(reader, TABLE_STACKS);
	block.thread = get_id(reader, TABLE_THREADS);
	block.labels = get_id(reader, TABLE_LABEL_SETS);
	block.stack_end = (uint8_t)known_or_other(chunk_get(&reader->chunk), STACK_END_COUNT, END_OTHER);
	if (!reader->chunk.bad_value && !reader->omits_heap_history)
		vec_push(&reader->builder->profile->freed_blocks, block);
}

static void read_edge(struct reader *reader)
{
	struct edge edge = {.metric = get_id(reader, TABLE_METRICS)};
	edge.caller = get_id(reader, TABLE_FUNCTIONS);
	edge.callee = get_id(reader, TABLE_FUNCTIONS);
	edge.cost = (int64_t)unzigzag(chunk_get(&reader->chunk));
	edge.calls = chunk_get(&reader->chunk);
	if (!reader->chunk.bad_value)
		vec_push(&reader->builder->profile->edges, edge);
}

static void read_warning(struct reader *reader)
{
	struct str warning = get_text(reader);
	if (warning.len)
		builder_warn(reader->builder, "%s", warning.ptr);
}

static void read_stack_move(struct reader *reader)
{
	uint32_t from = get_id_by_delta(reader, TABLE_STACKS), to = get_id_by_delta(reader, TABLE_STACKS);
	*map_slot(&reader->stack_moves, from) = to;
}

static void move_samples(const struct reader *reader, size_t first)
{
	const struct profile *profile = reader->builder->profile;
	for (size_t i = first; reader->stack_moves.entries.len && i < profile->samples.len; i++) {
		uint32_t to = map_get(&reader->stack_moves, profile->samples.data[i].stack);
		if (to != NO_ID)
			profile->samples.data[i].stack = to;
	}
}

static void settle_probed_calls(const struct reader *reader, size_t first)
{
	struct profile *profile = reader->builder->profile;
	profile->has_probed_calls = true;
	for (size_t i = first; reader->stack_moves.entries.len && i < profile->calls.len; i++) {
		uint32_t to = map_get(&reader->stack_moves, profile->calls.data[i].stack);
		if (to != NO_ID)
			profile->calls.data[i].stack = to;
	}
	profile_order_calls(profile, first);
}

static void move_freed_blocks(const struct reader *reader, size_t first)
{
	const struct profile *profile = reader->builder->profile;
	for (size_t i = first; reader->stack_moves.entries.len && i < profile->freed_blocks.len; i++) {
		uint32_t to = map_get(&reader->stack_moves, profile->freed_blocks.data[i].stack);
		if (to != NO_ID)
			profile->freed_blocks.data[i].stack = to;
	}
}

/* Merged files are lined up by the wall clock of the first that has one. */
static void set_wall_zero(struct reader *reader, int64_t wall_zero)
{
	struct profile *profile = reader->builder->profile;
	if (!profile->wall_zero)
		profile->wall_zero = wall_zero;
	reader->chunk.bad_value |= __builtin_sub_overflow(wall_zero, profile->wall_zero, &reader->shift);
}

static void read_interval(struct reader *reader, uint64_t fact, uint64_t subject, int64_t value)
{
	interval_vec *recorded = &reader->builder->profile->recorded;
	uint32_t *id = map_slot(&reader->intervals, subject);
	if (*id == NO_ID)
		*id = (uint32_t)vec_push(recorded, (struct interval){0});
	struct interval *interval = &recorded->data[*id];
	cost_t start = fact == FACT_RECORDED_FROM ? (cost_t)value + reader->shift : interval->start;
	cost_t end = start + (fact == FACT_RECORDED_FOR ? value : 0);
	if (start < -MAX_TIME || end < start || end > MAX_TIME)
		reader->chunk.bad_value = true;
	else
		*interval = (struct interval){(int64_t)start, (int64_t)end};
}

/* Facts and counters that this version does not know are passed over. */
static void read_fact(struct reader *reader)
{
	struct profile *profile = reader->builder->profile;
	uint32_t *const strings[] = {
		[FACT_ENGINE] = &profile->engine,
		[FACT_COMMAND] = &profile->command,
		[FACT_PREFERRED_METRIC] = &profile->preferred_metric,
		[FACT_HOST_NAME] = &profile->host.name,
		[FACT_HOST_KERNEL] = &profile->host.kernel,
		[FACT_HOST_CPU] = &profile->host.cpu,
	};
	uint64_t fact = chunk_get(&reader->chunk), subject = chunk_get(&reader->chunk);
	uint64_t value = chunk_get(&reader->chunk);
	if (fact < ARRAY_LEN(strings) && strings[fact])
		*strings[fact] = translate(reader, TABLE_STRINGS, value);
	else if (fact == FACT_COUNTER && subject < COUNTER_COUNT)
		reader->counters[subject] = value;
	else if (fact == FACT_MODULE_STATE)
		profile->modules.data[translate(reader, TABLE_MODULES, subject)].state =
			known_or_other(value, MODULE_STATE_COUNT, MODULE_OTHER);
	else if (fact == FACT_WALL_ZERO)
		set_wall_zero(reader, (int64_t)value);
	else if (fact == FACT_RECORDED_FROM || fact == FACT_RECORDED_FOR)
		read_interval(reader, fact, subject, (int64_t)value);
	else if (fact == FACT_CPU_TIME)
		reader->cpu_time_ns = value;
	else if (fact == FACT_USER_ONLY)
		profile->user_only |= value != 0;
}

static struct error *read_rows(struct reader *reader)
{
	static void (*const row_readers[TABLE_COUNT])(struct reader *) = {
		[TABLE_STRINGS] = read_string,
		[TABLE_MODULES] = read_module,
		[TABLE_FUNCTIONS] = read_function,
		[TABLE_FRAMES] = read_frame,
		[TABLE_STACKS] = read_stack,
		[TABLE_THREADS] = read_thread,
		[TABLE_METRICS] = read_metric,
		[TABLE_SAMPLES] = read_sample,
		[TABLE_CALLS] = read_call,
		[TABLE_PROBED_CALLS] = read_call,
		[TABLE_EDGES] = read_edge,
		[TABLE_FREED_BLOCKS] = read_freed_block,
		[TABLE_WARNINGS] = read_warning,
		[TABLE_FACTS] = read_fact,
		[TABLE_STACK_MOVES] = read_stack_move,
		[TABLE_PROCESSES] = read_process,
		[TABLE_LABELS] = read_label,
		[TABLE_LABEL_SETS] = read_label_set,
		[TABLE_PROPERTIES] = read_property,
	};
	struct chunk_reader *chunk = &reader->chunk;
	if (chunk->table >= TABLE_COUNT || !row_readers[chunk->table])
		return NULL;
	for (uint32_t row = 0; row < chunk->rows; row++) {
		row_readers[chunk->table](reader);
		chunk_next_row(chunk);
		if (chunk->bad_value)
			return error_new("row %u of a chunk of table %u is not valid", row + 1, chunk->table);
	}
	return NULL;
}

static struct error *read_chunks(struct reader *reader)
{
	do {
		TRY(chunk_read(&reader->chunk));
		TRY(read_rows(reader));
	} while (reader->chunk.table != TABLE_END);
	reader->chunk.offset = input_offset(reader->chunk.input);
	return input_peek(reader->chunk.input, 1).len ? error_new("there are bytes after the profile's end")
						      : NULL;
}

struct error *cairn_read(const struct source *source, struct builder *builder, id_vec *metrics)
{
	SCOPED(reader_deinit)
	struct reader reader = {.builder = builder,
				.omits_heap_history = source->options->omits_heap_history};
	TRY(chunk_reader_init(&reader.chunk, source->input));
	for (enum cairn_table table = TABLE_STRINGS; table <= TABLE_THREADS; table++)
		vec_push(&reader.ids[table], 0);
	vec_push(&reader.ids[TABLE_PROCESSES], 0);
	vec_push(&reader.ids[TABLE_LABEL_SETS], 0);
	size_t first_sample = builder->profile->samples.len, first_call = builder->profile->calls.len;
	size_t first_block = builder->profile->freed_blocks.len;
	/* Growing step by step would copy a large profile, and leave the copies' memory behind. */
	vec_reserve(&builder->profile->samples, chunk_rows_ahead(&reader.chunk, TABLE_SAMPLES));
	struct error *err = read_chunks(&reader);
	move_freed_blocks(&reader, first_block);
	move_samples(&reader, first_sample);
	if (reader.has_probed_calls)
		settle_probed_calls(&reader, first_call);
	if (reader.chunk.is_cut_short && source->may_be_unfinished)
		error_destroy(TAKE(err));
	err = error_wrap(err, "%s+0x%" PRIx64, source->path, reader.chunk.offset);
	if (!reader.ids[TABLE_METRICS].len)
		return err;
	if (metrics)
		vec_append(metrics, reader.ids[TABLE_METRICS].data, reader.ids[TABLE_METRICS].len);
	builder_warn_unfinished(builder, err, "showing what came before");
	for (size_t i = 0; i < COUNTER_COUNT; i++)
		builder->profile->counters[i] += reader.counters[i];
	/* The CPU time of merged files is known only if each one's is. */
	uint64_t *cpu_time = &builder->profile->cpu_time_ns;
	*cpu_time = reader.cpu_time_ns && (*cpu_time || !first_sample) ? *cpu_time + reader.cpu_time_ns : 0;
	return NULL;
}
