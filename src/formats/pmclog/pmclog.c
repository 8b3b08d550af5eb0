/* FreeBSD's hwpmc logs: their samples, and the way through the records. */
#include <inttypes.h>
#include <sys/param.h>

#include "formats/format.h"
#include "formats/import.h"
#include "formats/pmclog/counters.h"
#include "formats/pmclog/processes.h"

enum { IN_USER_MODE = 1, IS_MULTIPART = 2, CPU_SHIFT = 16, PART_CALLCHAIN = 1, MOST_PARTS = 4 };

struct reader {
	struct builder *builder;
	struct pmclog log;
	struct resolver *resolver;
	struct pmclog_counters counters;
	struct pmclog_processes processes;
	u64_vec chain;
	uint64_t short_records;
};

static void reader_deinit(struct reader *reader)
{
	pmclog_deinit(&reader->log);
	resolver_destroy(reader->resolver);
	pmclog_counters_deinit(&reader->counters);
	pmclog_processes_deinit(&reader->processes);
	vec_deinit(&reader->chain);
}

/* User frames may follow the kernel's, with nothing to mark where. */
static size_t count_kernel_addresses(struct reader *reader, int32_t pid)
{
	size_t count = MIN(reader->chain.len, 1);
	while (count < reader->chain.len &&
	       (resolver_is_mapped(reader->resolver, KERNEL_PID, reader->chain.data[count]) ||
		!resolver_is_mapped(reader->resolver, pid, reader->chain.data[count])))
		count++;
	return count;
}

static void add_chain(struct reader *reader, struct raw_sample sample, uint32_t counter, bool in_user_mode)
{
	size_t in_kernel = in_user_mode ? 0 : count_kernel_addresses(reader, sample.pid);
	vec_reserve(&reader->chain, 0);
	sample.kernel = (struct address_chain){reader->chain.data, in_kernel};
	sample.user = (struct address_chain){reader->chain.data + in_kernel, reader->chain.len - in_kernel};
	sample.metric = pmclog_counters_metric(&reader->counters, counter);
	sample.weight = reader->builder->profile->metrics.data[sample.metric].decimals ? FRACTION_SCALE : 1;
	resolver_add_sample(reader->resolver, &sample);
}

/* Before the chain there may be other data, such as AMD's IBS; each part gives its kind and its size. */
static void skip_other_parts(const struct pmclog *log, struct cursor *fields)
{
	struct cursor parts = cursor_slice(fields, 2 * MOST_PARTS);
	while (cursor_u8(&parts) > PART_CALLCHAIN)
		cursor_array(fields, cursor_u8(&parts), log->address_size);
}

static void read_callchain(struct reader *reader, struct pmclog_record *record)
{
	const struct pmclog *log = &reader->log;
	struct cursor *fields = &record->fields;
	struct raw_sample sample = {.pid = (int32_t)cursor_u32(fields), .time = record->time};
	sample.tid = log->is_new ? (int32_t)cursor_u32(fields) : sample.pid;
	uint32_t counter = cursor_u32(fields), flags = cursor_u32(fields);
	sample.cpu = MIN(flags >> CPU_SHIFT, NO_CPU);
	if (log->is_new && (flags & IS_MULTIPART))
		skip_other_parts(log, fields);
	reader->chain.len = 0;
	while (fields->left >= log->address_size)
		vec_push(&reader->chain, pmclog_address(log, fields));
	if (!fields->failed)
		add_chain(reader, sample, counter, flags & IN_USER_MODE);
}

static void read_pc_sample(struct reader *reader, struct pmclog_record *record)
{
	struct cursor *fields = &record->fields;
	int32_t pid = (int32_t)cursor_u32(fields);
	reader->chain.len = 0;
	vec_push(&reader->chain, pmclog_address(&reader->log, fields));
	uint32_t counter = cursor_u32(fields), in_user_mode = cursor_u32(fields);
	if (!fields->failed)
		add_chain(reader,
			  (struct raw_sample){.pid = pid, .tid = pid, .time = record->time, .cpu = NO_CPU},
			  counter, in_user_mode);
}

/* Only development kernels give this record any fields. */
static void read_drop_notice(struct reader *reader, struct cursor fields)
{
	cursor_skip(&fields, 3 * sizeof(uint32_t)); /* the counter, the CPU and the reasons */
	reader->builder->profile->counters[COUNTER_LOST] += cursor_u32(&fields);
}

static void read_record(struct reader *reader, struct pmclog_record record)
{
	if (record.type == PMCLOG_CALLCHAIN)
		read_callchain(reader, &record);
	else if (record.type == PMCLOG_PC_SAMPLE && !reader->log.is_new)
		read_pc_sample(reader, &record);
	else if (record.type == PMCLOG_DROP_NOTIFY && reader->log.is_new)
		read_drop_notice(reader, record.fields);
	else if (record.type == PMCLOG_ALLOCATE || record.type == PMCLOG_ALLOCATE_NAMED)
		pmclog_counters_allocate(&reader->counters, &reader->log, &record);
	else
		pmclog_processes_apply(&reader->processes, &record);
	reader->short_records += record.fields.failed;
}

static void add_warnings(struct reader *reader, const struct source *source)
{
	builder_warn_unfinished(reader->builder, TAKE(reader->log.early_end), "showing what came before");
	if (reader->short_records)
		builder_warn(reader->builder,
			     "%s: skipped %" PRIu64 " records that are too short for their type",
			     source->path, reader->short_records);
	size_t unnamed = reader->counters.unnamed_events.entries.len;
	if (source->options->event_names.len > unnamed)
		builder_warn(reader->builder,
			     "%s: --event-name %s is left over; the log has no further event to name",
			     source->path, source->options->event_names.data[unnamed]);
}

static struct error *read_pmclog(const struct source *source, struct builder *builder)
{
	const struct read_options *options = source->options;
	SCOPED(reader_deinit) struct reader reader = {.builder = builder};
	struct str bytes;
	TRY(import_whole_input(source->input, &bytes));
	TRY(pmclog_init(&reader.log, source->path, bytes));
	reader.resolver = import_resolver(builder, options, reader.log.machine);
	resolver_rename(reader.resolver, 0, 0, STR("kernel"));
	reader.counters = (struct pmclog_counters){.builder = builder, .given_names = &options->event_names};
	reader.processes = (struct pmclog_processes){
		.log = &reader.log, .paths = &options->paths, .resolver = reader.resolver};
	vec_foreach (entry, &reader.log.entries)
		read_record(&reader, pmclog_record(&reader.log, entry));
	add_warnings(&reader, source);
	resolver_finish(reader.resolver);
	return NULL;
}

static enum fit sniff(struct str head)
{
	return pmclog_is_log(head) ? FIT_CERTAIN : FIT_NONE;
}

const struct format pmclog_format = {
	.name = "pmclog",
	.description = "the hwpmc logs of FreeBSD's pmcstat -O",
	.is_binary = true,
	.depth_limit = LIMITED_BY_HWPMC,
	.sniff = sniff,
	.read = read_pmclog,
};
