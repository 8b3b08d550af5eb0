#include "binary/dwarf/package.h"

#include "base/bounds.h"
#include "base/strbuf.h"
#include "binary/elf/repack.h"

/* DW_SECT_*. The last is another section in version 2 of the index, which GNU made for DWARF 4. */
enum { INFO = 1, ABBREVIATIONS = 3, STRING_OFFSETS = 6, RANGE_LISTS = 8, PART_COUNT };
enum { GNU_VERSION = 2, STRING_OFFSETS_HEADER = 8 };

static const char *const section_names[PART_COUNT] = {[INFO] = ".debug_info.dwo",
						      [ABBREVIATIONS] = ".debug_abbrev.dwo",
						      [STRING_OFFSETS] = ".debug_str_offsets.dwo",
						      [RANGE_LISTS] = ".debug_rnglists.dwo"};

/* A hash table from ids to rows, and for each row the offsets and sizes of its parts. */
struct unit_index {
	struct image *package;
	bool is_gnu;
	uint32_t columns, slots;
	struct str ids, rows, sections, offsets, sizes;
};

static uint64_t entry_at(const struct unit_index *index, struct str table, uint64_t at, size_t size)
{
	struct cursor cursor = image_cursor(index->package, "", table);
	cursor_array(&cursor, at, size);
	return size == sizeof(uint64_t) ? cursor_u64(&cursor) : cursor_u32(&cursor);
}

static struct error *read_index(struct image *package, struct unit_index *index)
{
	struct cursor cursor = image_cursor(package, "", image_section_bytes(package, ".debug_cu_index"));
	*index = (struct unit_index){.package = package, .is_gnu = cursor_u32(&cursor) == GNU_VERSION};
	index->columns = cursor_u32(&cursor);
	uint64_t cells = (uint64_t)cursor_u32(&cursor) * index->columns;
	index->slots = cursor_u32(&cursor);
	index->ids = cursor_array(&cursor, index->slots, sizeof(uint64_t));
	index->rows = cursor_array(&cursor, index->slots, sizeof(uint32_t));
	index->sections = cursor_array(&cursor, index->columns, sizeof(uint32_t));
	index->offsets = cursor_array(&cursor, cells, sizeof(uint32_t));
	index->sizes = cursor_array(&cursor, cells, sizeof(uint32_t));
	return cursor.failed ? error_new("%s: .debug_cu_index is damaged", package->name) : NULL;
}

/* Rows count from 1. Gives 0 if there is none. */
static uint64_t find_row(const struct unit_index *index, uint64_t id)
{
	uint64_t mask = index->slots - 1, step = (id >> 32 & mask) | 1;
	for (uint64_t tries = 0, slot = id & mask; tries < index->slots;
	     tries++, slot = (slot + step) & mask) {
		uint64_t row = entry_at(index, index->rows, slot, sizeof(uint32_t));
		if (!row || entry_at(index, index->ids, slot, sizeof(uint64_t)) == id)
			return row;
	}
	return 0;
}

static void find_parts(const struct unit_index *index, uint64_t row, struct str parts[PART_COUNT])
{
	for (uint64_t column = 0; column < index->columns; column++) {
		uint64_t part = entry_at(index, index->sections, column, sizeof(uint32_t));
		if (part >= PART_COUNT || !section_names[part] || (part == RANGE_LISTS && index->is_gnu))
			continue;
		uint64_t cell = (row - 1) * index->columns + column;
		struct str whole = image_section_bytes(index->package, section_names[part]);
		parts[part] =
			str_head(str_skip(whole, entry_at(index, index->offsets, cell, sizeof(uint32_t))),
				 entry_at(index, index->sizes, cell, sizeof(uint32_t)));
	}
}

/* All units share the package's strings, which may be hundreds of megabytes. The unit gets a copy of its own.
 */
static struct error *copy_strings(const struct unit_index *index, struct str old_offsets,
				  struct strbuf *offsets, struct strbuf *strings)
{
	struct str shared = image_section_bytes(index->package, ".debug_str.dwo");
	struct cursor cursor = image_cursor(index->package, "", old_offsets);
	strbuf_add(offsets, cursor_bytes(&cursor, index->is_gnu ? 0 : STRING_OFFSETS_HEADER));
	while (cursor.left >= sizeof(uint32_t)) {
		struct str rest = str_skip(shared, cursor_u32(&cursor));
		uint32_t offset = cursor.swap ? bswap_32((uint32_t)strings->len) : (uint32_t)strings->len;
		strbuf_add(offsets, (struct str){(const char *)&offset, sizeof offset});
		strbuf_add(strings, str_split(&rest, '\0'));
		strbuf_add_char(strings, '\0');
		if (strings->len > MAX_WHOLE_BYTES)
			return error_new("%s: a unit has too many strings", index->package->name);
	}
	return NULL;
}

struct error *package_extract(struct image *package, uint64_t id, struct image **result)
{
	struct unit_index index;
	TRY(read_index(package, &index));
	uint64_t row = find_row(&index, id);
	if (!row)
		return NULL;
	struct str parts[PART_COUNT] = {0};
	find_parts(&index, row, parts);
	SCOPED(strbuf_deinit) struct strbuf offsets = {0}, strings = {0};
	TRY(copy_strings(&index, parts[STRING_OFFSETS], &offsets, &strings));
	parts[STRING_OFFSETS] = strbuf_str(&offsets);

	AUTO_VEC section_vec sections = {0};
	vec_push(&sections, stored_as_is(".debug_str.dwo", strbuf_str(&strings)));
	for (size_t part = 0; part < PART_COUNT; part++)
		if (parts[part].len)
			vec_push(&sections, stored_as_is(section_names[part], parts[part]));
	return image_repack(package, &sections, result);
}
