#include "formats/cairn/writer.h"

#include "base/map.h"
#include "formats/cairn/chunk_writer.h"

struct cairn_writer {
	struct chunk_writer chunk;
	size_t written[TABLE_COUNT]; /* rows */
	struct map fact_index;
	u64_vec fact_values;
	VEC(struct process_info) processes; /* as the file has them */
};

struct cairn_writer *cairn_writer_create(FILE *file)
{
	struct cairn_writer *writer = xcalloc(1, sizeof *writer);
	chunk_writer_init(&writer->chunk, file);
	/* The empty entry that starts each of these tables is implied. */
	for (enum cairn_table table = TABLE_STRINGS; table <= TABLE_THREADS; table++)
		writer->written[table] = 1;
	writer->written[TABLE_LABEL_SETS] = 1;
	return writer;
}

void cairn_writer_destroy(struct cairn_writer *writer)
{
	if (!writer)
		return;
	chunk_writer_deinit(&writer->chunk);
	map_deinit(&writer->fact_index);
	vec_deinit(&writer->fact_values);
	vec_deinit(&writer->processes);
	free(writer);
}

static void put_string(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	chunk_put(chunk, profile->strings.items.data[id].len);
	chunk_put_bytes(chunk, profile->strings.items.data[id]);
}

static void put_module(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	chunk_put(chunk, profile->modules.data[id].path);
	chunk_put(chunk, profile->modules.data[id].build_id);
}

static void put_function(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	const struct function *function = &profile->functions.data[id];
	chunk_put_delta(chunk, function->name);
	chunk_put_delta(chunk, function->linkage_name);
	chunk_put(chunk, function->module);
	chunk_put(chunk, function->file);
	chunk_put(chunk, function->line);
	chunk_put_optional(chunk, function->is_local ? function->column + 1u : 0);
}

static void put_frame(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	const struct frame *frame = &profile->frames.data[id];
	chunk_put_delta(chunk, frame->address);
	chunk_put_delta(chunk, frame->function);
	chunk_put_delta(chunk, frame->file);
	chunk_put_delta(chunk, frame->line);
	/* The first release refuses the kinds after FRAME_MARKER, so it is told the nearest that it knows. */
	bool is_later = frame->kind > FRAME_MARKER;
	chunk_put(chunk, (unsigned)(is_later ? FRAME_JIT : frame->kind) << 1 | frame->inlined);
	chunk_put_optional(chunk, is_later ? frame->kind : 0);
	chunk_put_optional(chunk, frame->plumbing ? FRAME_FLAG_PLUMBING : 0);
}

static void put_stack(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	chunk_put(chunk, id - profile->stacks.data[id].parent);
	chunk_put(chunk, profile->stacks.data[id].frame);
}

static void put_thread(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	const struct thread *thread = &profile->threads.data[id];
	chunk_put_delta(chunk, (uint64_t)thread->pid);
	chunk_put_delta(chunk, (uint64_t)thread->tid);
	chunk_put(chunk, thread->name);
	chunk_put(chunk, thread->process_name);
	chunk_put_optional(chunk, thread->process);
}

static void put_label(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	const struct label *label = &profile->labels.data[id];
	chunk_put(chunk, label->name);
	chunk_put(chunk, label->kind);
	chunk_put(chunk, label->text);
	chunk_put(chunk, zigzag((uint64_t)label->number));
}

static void put_label_set(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	chunk_put(chunk, profile->label_sets.data[id].len);
}

static void put_property(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	chunk_put(chunk, profile->properties.data[id].name);
	chunk_put(chunk, profile->properties.data[id].value);
}

static void put_metric(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	const struct metric *metric = &profile->metrics.data[id];
	chunk_put(chunk, metric->name);
	chunk_put(chunk, metric->unit);
	chunk_put(chunk, metric->kind);
	chunk_put(chunk, metric->decimals);
	chunk_put(chunk, metric->traits);
}

static void put_sample(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	const struct sample *sample = &profile->samples.data[id];
	chunk_put_delta(chunk, (uint64_t)sample->time);
	chunk_put_delta(chunk, (uint64_t)sample->weight);
	chunk_put_delta(chunk, sample->stack);
	chunk_put(chunk, sample->thread);
	chunk_put(chunk, sample_entries(profile, sample));
	chunk_put(chunk, sample->metric);
	chunk_put(chunk, sample->cpu);
	chunk_put(chunk, sample->end);
	chunk_put_optional(chunk, sample->labels);
}

static void put_call(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	const struct call *call = &profile->calls.data[id];
	chunk_put_delta(chunk, (uint64_t)call->start);
	chunk_put(chunk, (uint64_t)call->duration);
	chunk_put(chunk, call->stack);
	chunk_put(chunk, call->thread);
	chunk_put(chunk, call->flags);
}

static void put_freed_block(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	const struct freed_block *block = &profile->freed_blocks.data[id];
	chunk_put_delta(chunk, (uint64_t)block->start);
	chunk_put(chunk, (uint64_t)(block->end - block->start));
	chunk_put_delta(chunk, (uint64_t)block->bytes);
	chunk_put_delta(chunk, block->stack);
	chunk_put(chunk, block->thread);
	chunk_put(chunk, block->labels);
	chunk_put(chunk, block->stack_end);
}

static void put_edge(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	const struct edge *edge = &profile->edges.data[id];
	chunk_put(chunk, edge->metric);
	chunk_put(chunk, edge->caller);
	chunk_put(chunk, edge->callee);
	chunk_put(chunk, zigzag((uint64_t)edge->cost));
	chunk_put(chunk, edge->calls);
}

static void put_warning(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	chunk_put(chunk, profile->warnings.data[id]);
}

static void put_stack_move(struct chunk_writer *chunk, const struct profile *profile, size_t id)
{
	chunk_put_delta(chunk, profile->stack_moves.data[id].from);
	chunk_put_delta(chunk, profile->stack_moves.data[id].to);
}

/* Writes those that are new or have changed. */
static void write_processes(struct cairn_writer *writer, const struct profile *profile)
{
	struct chunk_writer *chunk = &writer->chunk;
	size_t known = writer->processes.len;
	vec_resize(&writer->processes, profile->processes.len, 0);
	for (size_t id = 1; id < profile->processes.len; id++) {
		const struct process_info *process = &profile->processes.data[id];
		if (id < known && memcmp(process, &writer->processes.data[id], sizeof *process) == 0)
			continue;
		writer->processes.data[id] = *process;
		chunk_put_delta(chunk, id);
		chunk_put_delta(chunk, (uint64_t)process->pid);
		chunk_put_delta(chunk, (uint64_t)process->parent_pid);
		chunk_put_delta(chunk, (uint64_t)process->start);
		chunk_put_delta(chunk, (uint64_t)process->end);
		chunk_put_delta(chunk, process->command);
		chunk_put(chunk, process->cgroup);
		chunk_end_row(chunk, TABLE_PROCESSES);
	}
	chunk_flush(chunk);
}

static void write_tables(struct cairn_writer *writer, const struct profile *profile)
{
	const struct {
		enum cairn_table table;
		size_t rows;
		void (*put)(struct chunk_writer *chunk, const struct profile *profile, size_t id);
	} tables[] = {
		{TABLE_STRINGS, profile->strings.items.len, put_string},
		{TABLE_MODULES, profile->modules.len, put_module},
		{TABLE_FUNCTIONS, profile->functions.len, put_function},
		{TABLE_FRAMES, profile->frames.len, put_frame},
		{TABLE_STACKS, profile->stacks.len, put_stack},
		{TABLE_THREADS, profile->threads.len, put_thread},
		{TABLE_METRICS, profile->metrics.len, put_metric},
		{TABLE_PROPERTIES, profile->properties.len, put_property},
		{TABLE_LABELS, profile->labels.len, put_label},
		{TABLE_LABEL_SETS, profile->label_sets.len, put_label_set},
		{TABLE_SAMPLES, profile->samples.len, put_sample},
		{profile->has_probed_calls ? TABLE_PROBED_CALLS : TABLE_CALLS, profile->calls.len, put_call},
		{TABLE_FREED_BLOCKS, profile->freed_blocks.len, put_freed_block},
		{TABLE_EDGES, profile->edges.len, put_edge},
		{TABLE_WARNINGS, profile->warnings.len, put_warning},
		{TABLE_STACK_MOVES, profile->stack_moves.len, put_stack_move},
	};
	for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
		if (tables[i].table == TABLE_THREADS)
			write_processes(writer, profile);
		for (size_t *id = &writer->written[tables[i].table]; *id < tables[i].rows; ++*id) {
			tables[i].put(&writer->chunk, profile, *id);
			chunk_end_row(&writer->chunk, tables[i].table);
		}
		chunk_flush(&writer->chunk);
	}
	writer->written[TABLE_PROBED_CALLS] = 0;
	writer->written[TABLE_FREED_BLOCKS] = 0;
	writer->written[TABLE_SAMPLES] = writer->written[TABLE_CALLS] = writer->written[TABLE_EDGES] = 0;
}

/* Writes a fact if it has changed. Each starts as 0. */
static void write_fact(struct cairn_writer *writer, enum cairn_fact fact, uint32_t subject, uint64_t value)
{
	uint32_t *slot = map_slot(&writer->fact_index, id_pair(fact, subject));
	if (*slot == NO_ID)
		*slot = (uint32_t)vec_push(&writer->fact_values, 0);
	if (writer->fact_values.data[*slot] == value)
		return;
	writer->fact_values.data[*slot] = value;
	chunk_put(&writer->chunk, fact);
	chunk_put(&writer->chunk, subject);
	chunk_put(&writer->chunk, value);
	chunk_end_row(&writer->chunk, TABLE_FACTS);
}

static struct error *flush_file(struct cairn_writer *writer)
{
	chunk_flush(&writer->chunk);
	FILE *file = writer->chunk.file;
	return fflush(file) != 0 || ferror(file) ? error_errno("cannot write the profile") : NULL;
}

struct error *cairn_writer_flush(struct cairn_writer *writer, const struct profile *profile)
{
	/* A reader that merges files must know this before it meets any time. */
	write_fact(writer, FACT_WALL_ZERO, 0, (uint64_t)profile->wall_zero);
	chunk_flush(&writer->chunk);
	write_tables(writer, profile);
	write_fact(writer, FACT_HOST_NAME, 0, profile->host.name);
	write_fact(writer, FACT_HOST_KERNEL, 0, profile->host.kernel);
	write_fact(writer, FACT_HOST_CPU, 0, profile->host.cpu);
	write_fact(writer, FACT_CPU_TIME, 0, profile->cpu_time_ns);
	write_fact(writer, FACT_USER_ONLY, 0, profile->user_only);
	write_fact(writer, FACT_ENGINE, 0, profile->engine);
	write_fact(writer, FACT_COMMAND, 0, profile->command);
	write_fact(writer, FACT_PREFERRED_METRIC, 0, profile->preferred_metric);
	for (uint32_t i = 0; i < profile->recorded.len; i++) {
		const struct interval *interval = &profile->recorded.data[i];
		write_fact(writer, FACT_RECORDED_FROM, i, (uint64_t)interval->start);
		write_fact(writer, FACT_RECORDED_FOR, i, (uint64_t)(interval->end - interval->start));
	}
	for (uint32_t i = 0; i < COUNTER_COUNT; i++)
		write_fact(writer, FACT_COUNTER, i, profile->counters[i]);
	for (uint32_t i = 0; i < profile->modules.len; i++)
		write_fact(writer, FACT_MODULE_STATE, i, profile->modules.data[i].state);
	return flush_file(writer);
}

struct error *cairn_writer_finish(struct cairn_writer *writer, const struct profile *profile)
{
	TRY(cairn_writer_flush(writer, profile));
	chunk_put(&writer->chunk, 0);
	chunk_end_row(&writer->chunk, TABLE_END);
	return flush_file(writer);
}
