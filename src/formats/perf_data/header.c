#include "formats/perf_data/header.h"

#include <elf.h>
#include <inttypes.h>
#include <sys/utsname.h>

#include "formats/perf_data/tracing_data.h"

/* perf's own numbers, from its perf.data-file-format.txt. */
enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_CPU_DESC = 8,
	FEATURE_EVENT_DESC = 12,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_CPU_PMU_CAPS = 28,
	FEATURE_CLOCK_DATA = 29,
};
enum {
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE = 65,
	RECORD_BUILD_ID = 67,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80
};
enum { UPDATE_NAME = 2, MISC_BUILD_ID_SIZE = 1 << 15, BUILD_ID_BYTES = 20, EVENT_TYPE_NAME_BYTES = 64 };
enum { SECTION_BYTES = 16, USUAL_BRANCH_CAPACITY = 32 };

void perf_header_init(struct perf_header *header)
{
	*header = (struct perf_header){.machine = EM_X86_64, .branch_capacity = USUAL_BRANCH_CAPACITY};
}

void perf_header_deinit(struct perf_header *header)
{
	perf_events_deinit(&header->events);
	strset_deinit(&header->build_id_paths);
	strset_deinit(&header->build_id_values);
	vec_deinit(&header->build_ids);
	strbuf_deinit(&header->host_name);
	strbuf_deinit(&header->release);
	strbuf_deinit(&header->cpu);
}

static struct str read_string(struct cursor *cursor)
{
	return cursor_text(cursor, cursor_u32(cursor));
}

static void read_build_id(struct perf_header *header, uint16_t misc, struct cursor body)
{
	cursor_u32(&body);
	struct str id = cursor_bytes(&body, BUILD_ID_BYTES);
	uint8_t size = cursor_u8(&body);
	cursor_skip(&body, 3);
	struct str path = cursor_text(&body, body.left);
	if (misc & MISC_BUILD_ID_SIZE)
		id = str_head(id, size);
	else /* before perf 5.11, a shorter id was padded with zeros */
		while (str_strip_suffix(&id, STR("\0\0\0\0")))
			continue;
	if (path.len && strset_add(&header->build_id_paths, path) == header->build_ids.len)
		vec_push(&header->build_ids, strset_add(&header->build_id_values, id));
}

struct str perf_header_build_id(const struct perf_header *header, struct str path)
{
	uint32_t index = strset_find(&header->build_id_paths, path);
	return index == NO_ID ? STR("") : header->build_id_values.items.data[header->build_ids.data[index]];
}

static void read_build_ids(struct perf_header *header, struct cursor section)
{
	for (struct perf_record record; section.left && perf_record_read(&section, &record);)
		read_build_id(header, record.misc, record.body);
}

static uint16_t machine_named(struct str arch)
{
	static const struct {
		const char *prefix;
		uint16_t machine;
	} machines[] = {{"x86_64", EM_X86_64}, {"aarch64", EM_AARCH64}, {"arm64", EM_AARCH64},
			{"arm", EM_ARM},       {"i686", EM_386},	{"i386", EM_386},
			{"ppc64", EM_PPC64},   {"riscv", EM_RISCV}};
	for (size_t i = 0; i < ARRAY_LEN(machines); i++)
		if (str_starts_with(arch, str_from(machines[i].prefix)))
			return machines[i].machine;
	return EM_NONE;
}

static void read_event_names(struct perf_header *header, struct cursor section)
{
	uint32_t count = cursor_u32(&section), attr_size = cursor_u32(&section);
	for (uint32_t i = 0; i < count && !section.failed; i++) {
		cursor_skip(&section, attr_size);
		uint32_t id_count = cursor_u32(&section);
		struct str name = read_string(&section);
		struct cursor ids = cursor_slice(&section, (uint64_t)id_count * sizeof(uint64_t));
		struct perf_event *event = perf_events_by_id(&header->events, cursor_u64(&ids));
		if (!event && count == header->events.list.len)
			event = &header->events.list.data[i];
		if (event && !section.failed)
			perf_event_set_name(event, name);
	}
}

static void read_capabilities(struct perf_header *header, struct cursor section)
{
	for (uint32_t count = cursor_u32(&section); count && !section.failed; count--) {
		struct str name = read_string(&section), value = read_string(&section);
		if (str_equal(name, STR("branches")))
			str_to_u64(value, &header->branch_capacity);
	}
}

static struct str keep_string(struct strbuf *kept, struct cursor *section)
{
	kept->len = 0;
	strbuf_add(kept, str_head(read_string(section), UINT8_MAX));
	return strbuf_str(kept);
}

/* One moment by both clocks. */
static void read_clock_data(struct perf_header *header, struct cursor section)
{
	cursor_skip(&section, 2 * sizeof(uint32_t)); /* a version, and which clock */
	uint64_t wall = cursor_u64(&section), own = cursor_u64(&section);
	if (!section.failed && wall <= MAX_TIME && own <= MAX_TIME)
		header->wall_zero = wall == own ? 1 : (int64_t)wall - (int64_t)own;
}

void perf_header_describe(const struct perf_header *header, struct builder *builder)
{
	struct profile *profile = builder->profile;
	if (profile->host.name || profile->wall_zero)
		return;
	profile->host.name = builder_string(builder, strbuf_str(&header->host_name));
	profile->host.kernel = builder_string(builder, strbuf_str(&header->release));
	profile->host.cpu = builder_string(builder, strbuf_str(&header->cpu));
	profile->wall_zero = header->wall_zero;
}

/* A damaged feature costs only what it would have told. */
static void read_feature(struct perf_header *header, uint64_t feature, struct cursor section)
{
	if (section.failed)
		return;
	struct utsname here = {0};
	uname(&here);
	if (feature == FEATURE_BUILD_ID)
		read_build_ids(header, section);
	else if (feature == FEATURE_HOSTNAME)
		header->names_this_host =
			str_equal(keep_string(&header->host_name, &section), str_from(here.nodename));
	else if (feature == FEATURE_OSRELEASE)
		header->names_this_release =
			str_equal(keep_string(&header->release, &section), str_from(here.release));
	else if (feature == FEATURE_CPU_DESC)
		keep_string(&header->cpu, &section);
	else if (feature == FEATURE_CLOCK_DATA)
		read_clock_data(header, section);
	else if (feature == FEATURE_TRACING_DATA)
		perf_read_tracing_data(&header->events, section);
	else if (feature == FEATURE_ARCH)
		header->machine = machine_named(read_string(&section));
	else if (feature == FEATURE_EVENT_DESC)
		read_event_names(header, section);
	else if (feature == FEATURE_CPU_PMU_CAPS)
		read_capabilities(header, section);
	else if (feature == FEATURE_DIR_FORMAT)
		header->is_one_of_many = true;
}

/* Before event descriptions, files named their tracepoints by config. */
static void read_event_type(struct perf_header *header, struct cursor entry)
{
	uint64_t config = cursor_u64(&entry);
	struct str name = cursor_text(&entry, entry.left);
	vec_foreach (event, &header->events.list)
		if (!event->name && event->attr.type == PERF_TYPE_TRACEPOINT && event->attr.config == config)
			perf_event_set_name(event, name);
}

/* Follows the offset and size that come next in `entry`. */
static struct cursor follow_section(struct cursor file, struct cursor *entry)
{
	cursor_skip(&file, cursor_u64(entry));
	return cursor_slice(&file, cursor_u64(entry));
}

static struct error *read_attributes(struct perf_header *header, struct cursor file, struct cursor *fields)
{
	uint64_t entry_size = cursor_u64(fields);
	struct cursor entries = follow_section(file, fields);
	if (fields->failed || entries.failed || entry_size <= SECTION_BYTES || entries.left < entry_size)
		return error_new("%s+0x%" PRIx64
				 ": the header is damaged or cut short: it leads to no events",
				 file.name, fields->offset);
	while (entries.left >= entry_size) {
		struct str attr = cursor_bytes(&entries, entry_size - SECTION_BYTES);
		struct cursor ids = follow_section(file, &entries);
		if (ids.failed)
			return cursor_error(&entries, "reading an event's ids");
		TRY(error_wrap(perf_events_add(&header->events, attr, ids), "%s", file.name));
	}
	return NULL;
}

struct error *perf_header_read(struct perf_header *header, struct cursor file, struct perf_data_section *data)
{
	struct cursor start = file;
	cursor_skip(&start, PERF_MAGIC.len);
	struct cursor fields = cursor_slice(&start, cursor_u64(&start) - PERF_PIPE_HEADER_BYTES);
	TRY(read_attributes(header, file, &fields));
	data->offset = cursor_u64(&fields);
	data->size = cursor_u64(&fields);
	struct cursor types = follow_section(file, &fields);
	if (fields.failed || data->offset > file.left)
		return error_new(
			"%s: the header is damaged, or the file is cut short before its first record",
			file.name);
	while (types.left)
		read_event_type(header, cursor_slice(&types, sizeof(uint64_t) + EVENT_TYPE_NAME_BYTES));

	struct cursor table = file;
	cursor_skip(&table, data->offset);
	cursor_skip(&table, data->size ? data->size : UINT64_MAX);
	for (uint64_t features = cursor_u64(&fields); features && table.left; features &= features - 1)
		read_feature(header, (uint64_t)__builtin_ctzll(features), follow_section(file, &table));
	return NULL;
}

static struct error *apply_attribute(struct perf_header *header, struct cursor body)
{
	struct cursor ahead = body;
	cursor_u32(&ahead);
	uint32_t size = cursor_u32(&ahead);
	struct str attr = cursor_bytes(&body, size ? size : PERF_ATTR_SIZE_VER0);
	return perf_events_add(&header->events, attr, body);
}

struct error *perf_header_apply(struct perf_header *header, const struct perf_record *record)
{
	struct cursor body = record->body;
	if (record->type == RECORD_ATTR)
		return apply_attribute(header, body);
	if (record->type == RECORD_EVENT_TYPE) {
		read_event_type(header, body);
	} else if (record->type == RECORD_BUILD_ID) {
		read_build_id(header, record->misc, body);
	} else if (record->type == RECORD_FEATURE) {
		uint64_t feature = cursor_u64(&body);
		read_feature(header, feature, body);
	} else if (record->type == RECORD_EVENT_UPDATE && cursor_u64(&body) == UPDATE_NAME) {
		struct perf_event *event = perf_events_by_id(&header->events, cursor_u64(&body));
		if (event)
			perf_event_set_name(event, cursor_text(&body, body.left));
	}
	return NULL;
}
