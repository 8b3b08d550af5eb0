#include "resolve/perf/perf_records.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

/* From Linux 6.8 and 6.19, so not in every system's headers. */
#define BRANCH_COUNTERS (UINT64_C(1) << 19)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

enum { MOST_BUILD_ID_BYTES = 20 };

bool perf_record_read(struct cursor *records, struct perf_record *record)
{
	*record = (struct perf_record){.type = cursor_u32(records)};
	record->misc = cursor_u16(records);
	record->body =
		cursor_slice(records, cursor_u16(records) - (uint64_t)sizeof(struct perf_event_header));
	return !records->failed;
}

static uint64_t optional_u64(struct cursor *body, uint64_t present)
{
	return present ? cursor_u64(body) : 0;
}

static struct cursor slice_words(struct cursor *body, uint64_t count, uint64_t words_each)
{
	return cursor_slice(body, count > body->left ? UINT64_MAX : count * words_each * sizeof(uint64_t));
}

static void read_thread_and_time(struct cursor *body, uint64_t fields, struct perf_sample *sample)
{
	sample->pid = fields & PERF_SAMPLE_TID ? (int32_t)cursor_u32(body) : -1;
	sample->tid = fields & PERF_SAMPLE_TID ? (int32_t)cursor_u32(body) : -1;
	sample->time = optional_u64(body, fields & PERF_SAMPLE_TIME);
}

static void read_id_and_cpu(struct cursor *body, uint64_t fields, struct perf_sample *sample)
{
	if (fields & PERF_SAMPLE_ID)
		sample->id = cursor_u64(body);
	optional_u64(body, fields & PERF_SAMPLE_STREAM_ID);
	sample->cpu = NO_CPU;
	if (fields & PERF_SAMPLE_CPU) {
		uint32_t cpu = cursor_u32(body);
		cursor_u32(body);
		sample->cpu = cpu < NO_CPU ? cpu : NO_CPU;
	}
}

static struct cursor slice_counts(struct cursor *body, uint64_t format)
{
	uint64_t times =
		!!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) + !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	uint64_t each = 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);
	if (!(format & PERF_FORMAT_GROUP))
		return slice_words(body, times + each, 1);
	struct cursor ahead = *body;
	uint64_t members = cursor_u64(&ahead);
	return slice_words(body, members > body->left ? members : 1 + times + members * each, 1);
}

static struct cursor slice_branches(struct cursor *body, uint64_t branch_type)
{
	uint64_t count = cursor_u64(body);
	optional_u64(body, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);
	struct cursor branches = slice_words(body, count, 3);
	if (branch_type & BRANCH_COUNTERS)
		slice_words(body, count, 1);
	return branches;
}

static struct str read_stack(struct cursor *body)
{
	struct str copy = cursor_bytes(body, cursor_u64(body));
	return copy.len ? str_head(copy, cursor_u64(body)) : copy;
}

bool perf_sample_decode(const struct perf_event_attr *attr, const struct perf_record *record,
			struct perf_sample *sample)
{
	struct cursor body = record->body;
	uint64_t fields = attr->sample_type;
	*sample = (struct perf_sample){.period = attr->freq ? 1 : attr->sample_period};
	sample->id = optional_u64(&body, fields & PERF_SAMPLE_IDENTIFIER);
	sample->ip = optional_u64(&body, fields & PERF_SAMPLE_IP);
	read_thread_and_time(&body, fields, sample);
	optional_u64(&body, fields & PERF_SAMPLE_ADDR);
	read_id_and_cpu(&body, fields, sample);
	if (fields & PERF_SAMPLE_PERIOD)
		sample->period = cursor_u64(&body);
	if (fields & PERF_SAMPLE_READ)
		sample->counts = slice_counts(&body, attr->read_format);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		sample->callchain = slice_words(&body, cursor_u64(&body), 1);
	if (fields & PERF_SAMPLE_RAW)
		sample->raw = cursor_bytes(&body, cursor_u32(&body));
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		sample->branches = slice_branches(&body, attr->branch_sample_type);
	sample->registers_abi = optional_u64(&body, fields & PERF_SAMPLE_REGS_USER);
	if (sample->registers_abi)
		sample->registers =
			slice_words(&body, (uint64_t)__builtin_popcountll(attr->sample_regs_user), 1);
	if (fields & PERF_SAMPLE_STACK_USER)
		sample->stack = read_stack(&body);
	return !body.failed;
}

bool perf_trailer_decode(const struct perf_event_attr *attr, const struct perf_record *record,
			 struct perf_sample *sample)
{
	uint64_t fields = attr->sample_id_all ? attr->sample_type : 0;
	fields &= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
		  PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	struct cursor body = record->body;
	cursor_skip(&body, body.left - (uint64_t)__builtin_popcountll(fields) * sizeof(uint64_t));
	*sample = (struct perf_sample){0};
	read_thread_and_time(&body, fields, sample);
	read_id_and_cpu(&body, fields, sample);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		sample->id = cursor_u64(&body);
	return !body.failed;
}

void perf_chain_deinit(struct perf_chain *chain)
{
	vec_deinit(&chain->kernel);
	vec_deinit(&chain->user);
}

void perf_chain_split(struct perf_chain *chain, struct cursor entries, bool in_kernel)
{
	chain->kernel.len = chain->user.len = 0;
	chain->deferred = false;
	while (entries.left) {
		uint64_t entry = cursor_u64(&entries);
		if (entry == CONTEXT_USER_DEFERRED) {
			chain->deferred = true;
			chain->cookie = cursor_u64(&entries);
		} else if (entry >= PERF_CONTEXT_MAX) {
			in_kernel = entry != PERF_CONTEXT_USER && entry != PERF_CONTEXT_GUEST_USER;
		} else {
			vec_push(in_kernel ? &chain->kernel : &chain->user, entry);
		}
	}
}

/* Once Linux has set the flag for one listener, it leaves it set for the next, whose record has a device and
 * an inode. That crashes `perf record`, so Cairn's own events never ask for build ids. */
static bool has_build_id(const struct perf_record *record, struct cursor identity)
{
	uint8_t size = cursor_u8(&identity), padding = cursor_u8(&identity);
	return (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) && !record->live_time && size &&
	       size <= MOST_BUILD_ID_BYTES && !padding;
}

/* Reads what MMAP2 adds, and says whether the memory is executable. */
static bool read_file_identity(const struct perf_record *record, struct cursor *body,
			       struct mapping_event *mapping)
{
	struct cursor identity = cursor_slice(body, 24);
	if (has_build_id(record, identity)) {
		uint8_t size = cursor_u8(&identity);
		cursor_skip(&identity, 3);
		mapping->build_id = cursor_bytes(&identity, size);
	} else {
		uint32_t major = cursor_u32(&identity), minor = cursor_u32(&identity);
		mapping->device = makedev(major, minor);
		mapping->inode = cursor_u64(&identity);
	}
	uint32_t protection = cursor_u32(body);
	cursor_u32(body);
	return !protection || (protection & PROT_EXEC);
}

bool perf_mapping_decode(const struct perf_record *record, struct mapping_event *mapping)
{
	if (record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2)
		return false;
	struct cursor body = record->body;
	*mapping = (struct mapping_event){.pid = (int32_t)cursor_u32(&body), .live_time = record->live_time};
	cursor_u32(&body);
	mapping->start = cursor_u64(&body);
	mapping->size = cursor_u64(&body);
	mapping->offset = cursor_u64(&body);
	if (record->type == PERF_RECORD_MMAP2 && !read_file_identity(record, &body, mapping))
		return false;
	mapping->path = cursor_text(&body, body.left);
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		mapping->pid = KERNEL_PID;
	return !body.failed && !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
}

static void apply_comm(const struct perf_record *record, struct resolver *resolver)
{
	struct cursor body = record->body;
	int32_t pid = (int32_t)cursor_u32(&body), tid = (int32_t)cursor_u32(&body);
	if (body.failed)
		return;
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		resolver_exec(resolver, pid);
	resolver_rename(resolver, pid, tid, cursor_text(&body, body.left));
}

static void apply_fork_or_exit(const struct perf_record *record, struct resolver *resolver)
{
	struct cursor body = record->body;
	int32_t pid = (int32_t)cursor_u32(&body), parent_pid = (int32_t)cursor_u32(&body);
	int32_t tid = (int32_t)cursor_u32(&body), parent_tid = (int32_t)cursor_u32(&body);
	if (body.failed)
		return;
	int64_t time = (int64_t)(cursor_u64(&body) & MAX_TIME);
	if (record->type == PERF_RECORD_EXIT) {
		if (pid == tid)
			resolver_describe_process(resolver, &(struct process_event){.pid = pid, .end = time});
		resolver_exit(resolver, pid, tid);
		return;
	}
	resolver_fork(resolver, parent_pid, parent_tid, pid, tid);
	if (pid != parent_pid)
		resolver_describe_process(resolver, &(struct process_event){.pid = pid, .start = time});
	/* perf sets this flag on the forks that it makes up for running processes, whose mappings follow. */
	if ((record->misc & PERF_RECORD_MISC_FORK_EXEC) && pid != parent_pid && pid == tid)
		resolver_exec(resolver, pid);
}

void perf_record_apply(const struct perf_record *record, struct resolver *resolver)
{
	struct mapping_event mapping;
	if (perf_mapping_decode(record, &mapping))
		resolver_map(resolver, &mapping);
	else if (record->type == PERF_RECORD_COMM)
		apply_comm(record, resolver);
	else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		apply_fork_or_exit(record, resolver);
}
