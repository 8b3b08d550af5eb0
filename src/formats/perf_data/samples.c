#include "formats/perf_data/samples.h"

#include "unwind/cpu.h"

enum { MOST_DEFERRED = 4096 };

/* From here on are the times that perf makes up for the waits that it sums and writes at the end. */
#define SUMMED_WAIT_TIME (UINT64_MAX << 32)

static struct address_chain chain_of(const u64_vec *addresses)
{
	return (struct address_chain){addresses->data, addresses->len};
}

/* The LBR holds the calls themselves; one more makes each a return address as far as lookup goes. */
static enum stack_end take_lbr_stack(struct replay *replay, struct cursor branches)
{
	u64_vec *user = &replay->chain.user;
	user->len = user->len > 0;
	uint64_t count = 0;
	for (; branches.left; count++) {
		uint64_t from = cursor_u64(&branches), to = cursor_u64(&branches);
		cursor_u64(&branches);
		if (!user->len)
			vec_push(user, to);
		vec_push(user, from + 1);
	}
	return count >= replay->header->branch_capacity ? END_DEPTH_LIMIT : END_UNKNOWN;
}

/* Fills `snapshot` and gives END_UNKNOWN, or says why the copy cannot be unwound. */
static enum stack_end take_snapshot(const struct replay *replay, const struct perf_event_attr *attr,
				    const struct perf_sample *sample, struct snapshot *snapshot,
				    struct stack_piece *piece)
{
	if (sample->registers_abi == PERF_SAMPLE_REGS_ABI_NONE)
		return replay->chain.kernel.len ? END_KERNEL_ONLY : END_NO_USER_STACK;
	const struct cpu *cpu = cpu_find(replay->header->machine);
	bool is_32_bit = sample->registers_abi != PERF_SAMPLE_REGS_ABI_64;
	if (!cpu || (is_32_bit && !cpu->narrow))
		return END_OTHER_CPU;
	*snapshot = (struct snapshot){.pieces = piece, .piece_count = 1, .is_32_bit = is_32_bit};
	struct str values = {sample->registers.at, sample->registers.left};
	if (!cpu_load_perf_registers(cpu, attr->sample_regs_user, values, snapshot))
		return END_NO_USER_STACK;
	*piece = (struct stack_piece){snapshot->registers[cpu->stack_pointer], sample->stack};
	return END_UNKNOWN;
}

/* On a CPU that has one, perf record -g asks for it beside the chain. 0 if it is not there. */
static uint64_t link_register(const struct replay *replay, const struct perf_event_attr *attr,
			      const struct perf_sample *sample)
{
	const struct cpu *cpu = cpu_find(replay->header->machine);
	if (!cpu || !cpu_has_link_register(cpu) || sample->registers_abi != PERF_SAMPLE_REGS_ABI_64)
		return 0;
	struct snapshot snapshot;
	cpu_load_perf_registers(cpu, attr->sample_regs_user,
				(struct str){sample->registers.at, sample->registers.left}, &snapshot);
	return snapshot.known >> cpu->return_address & 1 ? snapshot.registers[cpu->return_address] : 0;
}

/* The growth of a counter since the last sample that read it. Each thread has its own copy of an inherited
 * counter, all under one id. */
static uint64_t count_since_last(struct replay *replay, const struct perf_event_attr *attr, uint64_t id,
				 int32_t tid, uint64_t value)
{
	uint64_t key = id_pair(map_number(&replay->counter_ids, id), attr->inherit ? (uint32_t)tid : 0);
	uint32_t *slot = map_slot(&replay->counter_index, key);
	if (*slot == NO_ID)
		*slot = (uint32_t)vec_push(&replay->counts, 0);
	uint64_t last = replay->counts.data[*slot];
	replay->counts.data[*slot] = value;
	return value >= last ? value - last : value;
}

static void add_sample(struct replay *replay, const struct raw_sample *raw)
{
	replay->samples++;
	replay->cut_by_copy += resolver_add_sample(replay->resolver, raw) == END_COPY_EXHAUSTED;
}

/* With `-e '{a,b}:S'` only the leader samples, and each member's weight is what it counted since. */
static void add_counted_samples(struct replay *replay, const struct perf_event_attr *attr,
				struct cursor counts, struct raw_sample *raw)
{
	uint64_t format = attr->read_format;
	size_t times = sizeof(uint64_t) * (!!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
					   !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING));
	bool added = false, is_group = format & PERF_FORMAT_GROUP;
	cursor_skip(&counts, is_group ? sizeof(uint64_t) + times : 0);
	while (counts.left) {
		uint64_t value = cursor_u64(&counts);
		cursor_skip(&counts, is_group ? 0 : times);
		uint64_t id = cursor_u64(&counts);
		cursor_skip(&counts, format & PERF_FORMAT_LOST ? sizeof(uint64_t) : 0);
		struct perf_event *member = perf_events_by_id(&replay->header->events, id);
		raw->weight = (int64_t)count_since_last(replay, attr, id, raw->tid, value);
		if (!member || !raw->weight)
			continue;
		raw->metric = perf_event_metric(member, replay->builder);
		if (added)
			resolver_repeat_sample(replay->resolver, raw->metric, raw->weight);
		else
			add_sample(replay, raw);
		added = true;
	}
}

static void defer(struct replay *replay, const struct raw_sample *raw)
{
	if (replay->deferred.len == MOST_DEFERRED)
		replay_give_up_deferred(replay, MOST_DEFERRED / 2);
	struct deferred_sample deferred = {.sample = *raw, .cookie = replay->chain.cookie};
	vec_append(&deferred.kernel, raw->kernel.addresses, raw->kernel.len);
	vec_push(&replay->deferred, deferred);
}

static void add_deferred(struct replay *replay, struct deferred_sample *deferred, struct address_chain user)
{
	deferred->sample.kernel = chain_of(&deferred->kernel);
	deferred->sample.user = user;
	deferred->sample.end = user.len ? END_UNKNOWN : END_NO_USER_STACK;
	add_sample(replay, &deferred->sample);
	vec_deinit(&deferred->kernel);
}

void replay_give_up_deferred(struct replay *replay, size_t count)
{
	for (size_t i = 0; i < replay->deferred.len; i++) {
		if (i < count)
			add_deferred(replay, &replay->deferred.data[i], (struct address_chain){0});
		else
			replay->deferred.data[i - count] = replay->deferred.data[i];
	}
	replay->deferred.len -= count;
}

void replay_deferred_chain(struct replay *replay, const struct perf_record *record)
{
	struct cursor body = record->body;
	uint64_t cookie = cursor_u64(&body);
	struct str entries = cursor_array(&body, cursor_u64(&body), sizeof(uint64_t));
	perf_chain_split(&replay->chain, cursor_over("", entries, 0), false);
	size_t kept = 0;
	vec_foreach (deferred, &replay->deferred) {
		if (deferred->cookie == cookie)
			add_deferred(replay, deferred, chain_of(&replay->chain.user));
		else
			replay->deferred.data[kept++] = *deferred;
	}
	replay->deferred.len = kept;
}

/* From perf 6.16 on, a BPF program writes a wait's thread, length and call chain as the raw data. */
static bool unpack_wait(struct perf_sample *sample)
{
	struct cursor fields = cursor_over("", sample->raw, 0);
	sample->pid = (int32_t)cursor_u32(&fields);
	sample->tid = (int32_t)cursor_u32(&fields);
	sample->period = cursor_u64(&fields);
	sample->callchain = cursor_over("", cursor_array(&fields, cursor_u64(&fields), sizeof(uint64_t)), 0);
	return !fields.failed;
}

static bool decode(const struct perf_event *event, const struct perf_record *record,
		   struct perf_sample *sample)
{
	return perf_sample_decode(&event->attr, record, sample) &&
	       (!sample->raw.len || !perf_event_is_wait(event) || unpack_wait(sample));
}

/* A precise event's address is the instruction that caused it. The chain starts where the interrupt came, a
 * little later: perhaps in another function, or even in the kernel. */
static void start_at_own_address(struct perf_chain *chain, uint64_t address, unsigned mode)
{
	bool in_user = mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_GUEST_USER;
	u64_vec *part = in_user ? &chain->user : &chain->kernel;
	if (!part->len)
		vec_push(part, address);
	else if (address && (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_KERNEL))
		part->data[0] = address;
	if (address && mode == PERF_RECORD_MISC_USER)
		chain->kernel.len = 0;
}

void replay_sample(struct replay *replay, const struct perf_record *record)
{
	struct perf_event *event = perf_events_of_record(&replay->header->events, record);
	struct perf_sample sample;
	if (!event || !decode(event, record, &sample)) {
		replay->unreadable++;
		return;
	}
	const struct perf_event_attr *attr = &event->attr;
	struct perf_chain *chain = &replay->chain;
	unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_GUEST_USER;
	perf_chain_split(chain, sample.callchain, in_kernel);
	size_t limit = attr->sample_max_stack ? attr->sample_max_stack : PERF_MAX_STACK_DEPTH;
	struct raw_sample raw = {
		.pid = sample.pid,
		.tid = sample.tid,
		.time = (attr->sample_type & PERF_SAMPLE_TIME) && sample.time < SUMMED_WAIT_TIME
				? (int64_t)sample.time
				: NO_TIME,
		.weight = (int64_t)sample.period,
		.metric = perf_event_metric(event, replay->builder),
		.cpu = sample.cpu,
		.end = chain->kernel.len + chain->user.len == limit ? END_DEPTH_LIMIT : END_UNKNOWN,
	};
	if (event->fields)
		raw.labels = tracepoint_fields_labels(event->fields, replay->builder, sample.raw, NULL);
	if ((attr->sample_type & PERF_SAMPLE_IP) && !perf_event_is_wait(event))
		start_at_own_address(chain, sample.ip, mode);

	struct snapshot snapshot;
	struct stack_piece piece;
	if (sample.branches.left && (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)) {
		raw.end = take_lbr_stack(replay, sample.branches);
	} else if ((attr->sample_type & PERF_SAMPLE_STACK_USER) && chain->user.len <= 1) {
		raw.end = take_snapshot(replay, attr, &sample, &snapshot, &piece);
		raw.snapshot = raw.end == END_UNKNOWN ? &snapshot : NULL;
		raw.precise_address = attr->precise_ip && !in_kernel ? sample.ip : 0;
	} else {
		raw.link_register = link_register(replay, attr, &sample);
	}
	raw.kernel = chain_of(&chain->kernel);
	raw.user = chain_of(&chain->user);

	if (sample.counts.left && (attr->read_format & PERF_FORMAT_ID))
		add_counted_samples(replay, attr, sample.counts, &raw);
	else if (chain->deferred && !raw.snapshot)
		defer(replay, &raw);
	else
		add_sample(replay, &raw);
}
