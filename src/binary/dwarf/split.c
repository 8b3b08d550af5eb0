#include "binary/dwarf/split.h"

#include <dwarf.h>

#include "binary/dwarf/package.h"

static uint64_t unit_id(Dwarf_CU *unit)
{
	uint64_t id = 0;
	dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	return id;
}

static bool find_root(struct split_unit *unit, uint64_t id)
{
	for (Dwarf_CU *next = NULL;
	     dwarf_get_units(unit->file.dwarf, next, &next, &unit->version, NULL, NULL, NULL) == 0;)
		if (unit_id(next) == id)
			return dwarf_cu_die(next, &unit->root, NULL, NULL, &unit->address_size,
					    &unit->offset_size, NULL, NULL);
	return false;
}

static void find_tables(struct split_unit *unit, struct image *image, Dwarf_Die *skeleton)
{
	enum { LISTS_HEADER_32 = 12, LISTS_HEADER_64 = 20 };
	dwarf_lowpc(skeleton, &unit->base_address);
	unit->addresses =
		str_skip(image_section_bytes(image, ".debug_addr"),
			 die_number(skeleton, unit->version >= 5 ? DW_AT_addr_base : DW_AT_GNU_addr_base));
	if (unit->version >= 5)
		unit->range_lists = str_skip(image_section_bytes(unit->file.sections, ".debug_rnglists.dwo"),
					     unit->offset_size == 8 ? LISTS_HEADER_64 : LISTS_HEADER_32);
	else
		unit->range_lists = str_skip(image_section_bytes(image, ".debug_ranges"),
					     die_number(skeleton, DW_AT_GNU_ranges_base));
}

/* With -flto, GCC describes each function by a reference into another file, which only a linker could
 * resolve. */
static bool is_from_gcc_lto(struct split_unit *unit)
{
	const char *producer = die_text(&unit->root, DW_AT_producer);
	return str_starts_with(str_from(producer), STR("GNU GIMPLE"));
}

struct error *split_unit_create(struct locator *locator, struct image *image, Dwarf_Die *skeleton,
				struct split_unit **result)
{
	const char *name = die_text(skeleton, DW_AT_dwo_name), *folder = die_text(skeleton, DW_AT_comp_dir);
	if (!name)
		name = die_text(skeleton, DW_AT_GNU_dwo_name);
	AUTO(split_unit_destroy) struct split_unit *unit = xcalloc(1, sizeof *unit);
	struct image *package = locate_package(locator);
	if (package)
		TRY(package_extract(package, unit_id(skeleton->cu), &unit->image));
	if (!unit->image && name)
		unit->image = locate_split_file(locator, folder ? folder : ".", name);
	if (!unit->image)
		return error_new(
			"%s: inlined frames are missing, as is the file %s, or a .dwp package that has it",
			image->name, name ? name : "of a split unit");
	TRY(dwarf_file_init(&unit->file, unit->image, true));
	if (!find_root(unit, unit_id(skeleton->cu)))
		return error_new("%s is from another build than %s, so it is not used", unit->image->name,
				 image->name);
	find_tables(unit, image, skeleton);
	unit->has_broken_references = is_from_gcc_lto(unit);
	*result = TAKE(unit);
	return NULL;
}

void split_unit_destroy(struct split_unit *unit)
{
	if (!unit)
		return;
	dwarf_file_deinit(&unit->file);
	image_destroy(unit->image);
	free(unit);
}

static uint64_t read_sized(struct cursor *cursor, uint8_t size)
{
	return size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

static uint64_t table_entry(const struct split_unit *unit, struct str table, uint64_t index, uint8_t size)
{
	struct cursor cursor = image_cursor(unit->image, "", table);
	cursor_array(&cursor, index, size);
	return read_sized(&cursor, size);
}

static uint64_t indexed_address(const struct split_unit *unit, uint64_t index)
{
	return table_entry(unit, unit->addresses, index, unit->address_size);
}

static void read_list(const struct split_unit *unit, struct cursor *list, uint32_t id, range_vec *ranges)
{
	for (uint64_t base = unit->base_address;;) {
		uint8_t kind = cursor_u8(list);
		if (kind < DW_RLE_base_addressx || kind > DW_RLE_offset_pair)
			return; /* the others hold addresses, which a split file cannot */
		uint64_t first = cursor_uleb(list);
		if (kind == DW_RLE_base_addressx) {
			base = indexed_address(unit, first);
			continue;
		}
		uint64_t second = cursor_uleb(list);
		uint64_t start = kind == DW_RLE_offset_pair ? base + first : indexed_address(unit, first);
		uint64_t end = kind == DW_RLE_offset_pair     ? base + second
			       : kind == DW_RLE_startx_length ? start + second
							      : indexed_address(unit, second);
		vec_push(ranges, (struct range){start, end, id});
	}
}

static void read_old_list(const struct split_unit *unit, struct cursor *list, uint32_t id, range_vec *ranges)
{
	uint64_t new_base_mark = unit->address_size == 8 ? UINT64_MAX : UINT32_MAX;
	for (uint64_t base = unit->base_address;;) {
		uint64_t start = read_sized(list, unit->address_size),
			 end = read_sized(list, unit->address_size);
		if (!start && !end)
			return;
		if (start == new_base_mark)
			base = end;
		else
			vec_push(ranges, (struct range){base + start, base + end, id});
	}
}

void split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, uint32_t id, range_vec *ranges)
{
	Dwarf_Attribute attribute;
	struct cursor list = image_cursor(unit->image, "", unit->range_lists);
	if (dwarf_hasattr(die, DW_AT_low_pc) && dwarf_hasattr(die, DW_AT_high_pc)) {
		uint64_t start = indexed_address(unit, die_number(die, DW_AT_low_pc));
		vec_push(ranges, (struct range){start, start + die_number(die, DW_AT_high_pc), id});
	} else if (!dwarf_attr(die, DW_AT_ranges, &attribute)) {
		return;
	} else if (attribute.form == DW_FORM_rnglistx) {
		cursor_skip(&list, table_entry(unit, unit->range_lists, die_number(die, DW_AT_ranges),
					       unit->offset_size));
		read_list(unit, &list, id, ranges);
	} else if (attribute.form == DW_FORM_sec_offset && unit->version < 5) {
		/* libdw would check this offset against a section that the split file lacks. */
		struct str value = {(const char *)attribute.valp, unit->offset_size};
		cursor_skip(&list, table_entry(unit, value, 0, unit->offset_size));
		read_old_list(unit, &list, id, ranges);
	}
}
