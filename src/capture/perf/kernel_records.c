#include "capture/perf/kernel_records.h"

#include "capture/host/host_cpu.h"

void kernel_reader_deinit(struct kernel_reader *reader)
{
	perf_chain_deinit(&reader->chain);
}

static void add_record(struct kernel_reader *reader, struct record *record, const struct perf_sample *fields)
{
	record->time = (int64_t)fields->time;
	record->pid = fields->pid;
	record->tid = fields->tid;
	record->cpu = fields->cpu;
	record->event_id = fields->id;
	record->period = fields->period;
	record_batch_add(reader->batch, record);
}

static void take_user_state(struct record *record, const struct event *event,
			    const struct perf_sample *sample)
{
	const struct cpu *cpu = &HOST_CPU;
	struct snapshot *snapshot = &record->snapshot;
	struct str registers = {sample->registers.at, sample->registers.left};
	if (!cpu_load_perf_registers(cpu, event->attr.sample_regs_user, registers, snapshot) ||
	    !snapshot->pc) {
		record->end = END_KERNEL_ONLY;
	} else if (sample->registers_abi != PERF_SAMPLE_REGS_ABI_64 && !cpu->narrow) {
		record->end = END_OTHER_CPU;
	} else {
		snapshot->is_32_bit = sample->registers_abi != PERF_SAMPLE_REGS_ABI_64;
		snapshot->may_join = true;
		if (sample->stack.len)
			record_add_stack(record, snapshot->registers[cpu->stack_pointer], sample->stack);
	}
}

/* NULL if it is no sample of a known event, or is cut short. */
static const struct event *decode_sample(const struct kernel_reader *reader, const struct perf_record *raw,
					 struct perf_sample *sample)
{
	struct cursor identifier = raw->body;
	const struct open_event *one = raw->type == PERF_RECORD_SAMPLE
					       ? open_events_find(reader->opened, cursor_u64(&identifier))
					       : NULL;
	const struct event *event = one ? event_of(reader->opened, one) : NULL;
	return event && perf_sample_decode(&event->attr, raw, sample) ? event : NULL;
}

bool kernel_reader_inspect(const void *context, const struct perf_record *raw, struct str *stack)
{
	const struct kernel_reader *reader = context;
	struct perf_sample sample;
	if (!decode_sample(reader, raw, &sample))
		return true;
	if (sample.stack.len)
		*stack = sample.stack;
	return !is_bystander(reader->bystanders, sample.pid);
}

static void take_sample(struct kernel_reader *reader, const struct perf_record *raw)
{
	struct perf_sample sample;
	const struct event *event = decode_sample(reader, raw, &sample);
	/* Thread 0 is the idle loop, or one outside this PID namespace. */
	if (!event || event->stack_source == STACK_FROM_BPF || !sample.tid)
		return;
	perf_chain_split(&reader->chain, sample.callchain, true);
	struct record *record = record_batch_reserve(reader->batch, reader->chain.kernel.len,
						     sample.stack.len > 0, sample.stack.len + sample.raw.len);
	if (!record)
		return;
	record_set_kernel_chain(record, reader->chain.kernel.data, reader->chain.kernel.len);
	take_user_state(record, event, &sample);
	record_add_payload(record, PAYLOAD_TRACEPOINT, sample.raw);
	add_record(reader, record, &sample);
}

/* The handler settles this too, but may be far behind. */
static void note_fork(const struct kernel_reader *reader, const struct perf_record *raw)
{
	struct cursor body = raw->body;
	int32_t pid = (int32_t)cursor_u32(&body), parent = (int32_t)cursor_u32(&body);
	if (raw->type == PERF_RECORD_FORK && is_bystander(reader->bystanders, parent))
		bystanders_set(reader->bystanders, pid, true);
}

static void take_side_band(struct kernel_reader *reader, const struct perf_record *raw)
{
	struct perf_sample trailer;
	/* All events have the same trailer. */
	if (!perf_trailer_decode(&reader->opened->events->data[0].attr, raw, &trailer))
		return;
	struct record *record = record_batch_reserve_side_band(reader->batch, raw->body.left);
	if (!record)
		return;
	note_fork(reader, raw);
	record_set_side_band(record, raw);
	record->side_band.live_time = (int64_t)trailer.time;
	add_record(reader, record, &trailer);
}

void kernel_reader_take(void *context, const struct perf_record *raw)
{
	if (raw->type == PERF_RECORD_SAMPLE)
		take_sample(context, raw);
	else
		take_side_band(context, raw);
}
