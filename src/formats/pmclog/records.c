#include "formats/pmclog/records.h"

#include <elf.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "profile/profile.h"

enum {
	MAGIC = 0xee,
	OLD_HEADER_BYTES = 12,
	NEW_HEADER_BYTES = 16,
	OLD_INITIALIZE_BYTES = 20,
	NARROW_INITIALIZE_BYTES = 104, /* with i386's timespec */
	LONGEST_INITIALIZE_BYTES = 256,
	OLD_MAJOR = 3,
	FIRST_NEW_MAJOR = 9,
	LAST_NEW_MAJOR = 10,
};

struct framing {
	uint8_t magic, type;
	uint16_t length;
};

static struct cursor cursor_at(const struct pmclog *log, uint64_t offset)
{
	struct cursor cursor = cursor_over(log->name, str_skip(log->bytes, offset), offset);
	cursor.swap = log->swap;
	return cursor;
}

static struct framing read_framing(struct cursor *cursor)
{
	uint32_t word = cursor_u32(cursor);
	return (struct framing){(uint8_t)(word >> 24), (uint8_t)(word >> 16), (uint16_t)word};
}

static bool starts_log(struct str head, bool swap)
{
	struct cursor cursor = cursor_at(&(struct pmclog){.bytes = head, .swap = swap}, 0);
	struct framing first = read_framing(&cursor);
	return first.magic == MAGIC &&
	       (first.type == PMCLOG_OLD_INITIALIZE || first.type == PMCLOG_INITIALIZE) &&
	       first.length >= OLD_INITIALIZE_BYTES && first.length <= LONGEST_INITIALIZE_BYTES;
}

bool pmclog_is_log(struct str head)
{
	return starts_log(head, false) || starts_log(head, true);
}

static size_t header_bytes(const struct pmclog *log)
{
	return log->is_new ? NEW_HEADER_BYTES : OLD_HEADER_BYTES;
}

static int64_t stamp_time(const struct pmclog *log, uint64_t stamp)
{
	if (!log->stamps_per_second)
		return NO_TIME;
	cost_t time = (cost_t)(int64_t)(stamp - log->first_stamp) * NS_PER_SECOND / log->stamps_per_second;
	return cost_abs(time) <= MAX_TIME ? (int64_t)time : NO_TIME;
}

struct pmclog_record pmclog_record(const struct pmclog *log, const struct pmclog_entry *entry)
{
	struct cursor cursor = cursor_at(log, entry->offset);
	struct framing framing = read_framing(&cursor);
	cursor_skip(&cursor, header_bytes(log) - sizeof(uint32_t));
	return (struct pmclog_record){.type = framing.type,
				      .time = stamp_time(log, entry->stamp),
				      .fields = cursor_slice(&cursor, framing.length - header_bytes(log))};
}

/* The old layout's nanoseconds lack their top bits, so only its seconds are of use. */
static uint64_t read_stamp(const struct pmclog *log, struct cursor *cursor)
{
	uint32_t seconds = cursor_u32(cursor);
	return log->is_new ? cursor_u64(cursor) : seconds;
}

static void find_entries(struct pmclog *log)
{
	for (uint64_t offset = 0; offset < log->bytes.len;) {
		struct cursor cursor = cursor_at(log, offset);
		struct framing framing = read_framing(&cursor);
		if (!cursor.failed && (framing.magic != MAGIC || framing.length < header_bytes(log))) {
			log->early_end = error_new("%s is damaged: no record starts at byte %" PRIu64,
						   log->name, offset);
			return;
		}
		if (cursor.failed || framing.length > log->bytes.len - offset) {
			log->early_end = error_new("%s is cut short in the record at byte %" PRIu64,
						   log->name, offset);
			return;
		}
		vec_push(&log->entries, (struct pmclog_entry){offset, read_stamp(log, &cursor)});
		offset += framing.length;
	}
}

/* 0 if the record does not tell. */
static unsigned address_size_in(const struct pmclog *log, struct pmclog_record record)
{
	struct cursor *fields = &record.fields;
	if (record.type == PMCLOG_CALLCHAIN) {
		cursor_skip(fields, log->is_new ? 16 : 12);
		return fields->left % sizeof(uint64_t) ? sizeof(uint32_t) : 0;
	}
	if (record.type != PMCLOG_MAP_IN && record.type != PMCLOG_MAP_OUT)
		return 0;
	pmclog_mapping_pid(log, fields);
	if (record.type == PMCLOG_MAP_OUT)
		return fields->left == 2 * sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
	/* The second word is either the start of the path, or the top of an address, which is never text. */
	cursor_u32(fields);
	return text_is_printable(cursor_bytes(fields, sizeof(uint32_t))) ? sizeof(uint32_t)
									 : sizeof(uint64_t);
}

static void find_address_size(struct pmclog *log)
{
	for (size_t i = 0; i < log->entries.len && !log->address_size; i++)
		log->address_size = address_size_in(log, pmclog_record(log, &log->entries.data[i]));
	if (!log->address_size)
		log->address_size = sizeof(uint64_t);
}

/* The second byte of the CPU type gives the family; the generic one gives nothing. */
static uint16_t machine_of(uint32_t cpu_type, bool is_64)
{
	static const uint16_t families[][2] = {
		{EM_386, EM_X86_64}, {EM_ARM, EM_ARM}, {EM_MIPS, EM_MIPS},   {EM_PPC, EM_PPC64},
		{EM_NONE, EM_NONE},  {EM_ARM, EM_ARM}, {EM_ARM, EM_AARCH64},
	};
	return cpu_type >> 8 < ARRAY_LEN(families) ? families[cpu_type >> 8][is_64] : EM_NONE;
}

static bool describes_start(enum pmclog_type type)
{
	return type == PMCLOG_INITIALIZE || type == PMCLOG_ALLOCATE || type == PMCLOG_ALLOCATE_NAMED ||
	       type == PMCLOG_MAP_IN || type == PMCLOG_PROCESS_CREATE || type == PMCLOG_THREAD_CREATE;
}

static int compare_entries(const void *left, const void *right)
{
	const struct pmclog_entry *a = left, *b = right;
	return a->stamp != b->stamp ? COMPARE(a->stamp, b->stamp) : COMPARE(a->offset, b->offset);
}

/* The new layout has a buffer for each CPU, so a sample can come after the exec that followed it. The
 * opening records stay first: they describe what was there before sampling began, but are stamped later. */
static void order_by_time(struct pmclog *log)
{
	struct pmclog_entry *entries = log->entries.data;
	size_t opening = 0;
	while (opening < log->entries.len && describes_start(pmclog_record(log, &entries[opening]).type))
		opening++;
	qsort(entries + opening, log->entries.len - opening, sizeof *entries, compare_entries);
}

static struct error *check_version(const struct pmclog *log, uint32_t version)
{
	if (log->is_new ? log->major >= FIRST_NEW_MAJOR && log->major <= LAST_NEW_MAJOR
			: log->major == OLD_MAJOR)
		return NULL;
	return error_new("%s: hwpmc log version %u.%u.%u (0x%08" PRIx32 ") is unknown; Cairn reads those of "
			 "FreeBSD's releases from 8 on, which are 3, 9 and 10. Try the output of pmcstat -G",
			 log->name, log->major, version >> 16 & 0xff, version & 0xffff, version);
}

struct error *pmclog_init(struct pmclog *log, const char *name, struct str bytes)
{
	*log = (struct pmclog){.name = name, .bytes = bytes, .swap = !starts_log(bytes, false)};
	struct cursor start = cursor_at(log, 0);
	struct framing first = read_framing(&start);
	log->is_new = first.type == PMCLOG_INITIALIZE;
	find_entries(log);
	if (!log->entries.len)
		return log->early_end ? TAKE(log->early_end) : error_new("%s: the file is empty", name);

	struct cursor fields = pmclog_record(log, log->entries.data).fields;
	uint32_t version = cursor_u32(&fields), cpu_type = cursor_u32(&fields);
	log->major = version >> 24;
	TRY(check_version(log, version));
	log->first_stamp = log->entries.data[0].stamp;
	log->stamps_per_second = log->is_new ? pmclog_u64(&fields) : 1;
	if (first.length == NARROW_INITIALIZE_BYTES)
		log->address_size = sizeof(uint32_t);
	find_address_size(log);
	log->machine = machine_of(cpu_type, log->address_size == sizeof(uint64_t));
	/* Only x86 logs give a frequency, and only there do the CPUs' counters agree. */
	if (log->is_new && log->stamps_per_second)
		order_by_time(log);
	return NULL;
}

void pmclog_deinit(struct pmclog *log)
{
	vec_deinit(&log->entries);
	error_destroy(TAKE(log->early_end));
}
