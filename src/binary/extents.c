#include "binary/extents.h"

enum { PAIR_BYTES = 8 };

void extents_init(struct extents *extents, struct image *image)
{
	/* Version 1, with the encodings that every linker uses. The address of .eh_frame and a count follow.
	 */
	const struct str usual_header = STR("\x01\x1b\x03\x3b");
	*extents = (struct extents){.image = image};
	GElf_Shdr header;
	if (!image_section(image, ".eh_frame", &header))
		return;
	extents->records = image_cursor(image, ".eh_frame", image_section_bytes(image, ".eh_frame"));
	extents->records.offset = header.sh_addr;
	struct str table = image_section_bytes(image, ".eh_frame_hdr");
	if (str_strip_prefix(&table, usual_header) && image_section(image, ".eh_frame_hdr", &header)) {
		extents->table = str_skip(table, 2 * sizeof(uint32_t));
		extents->table_base = header.sh_addr;
	} else {
		extents_list(extents, &extents->listed);
		ranges_seal(&extents->listed);
	}
}

void extents_deinit(struct extents *extents)
{
	vec_deinit(&extents->listed);
}

static uint64_t read_relative(struct cursor *cursor, uint64_t base)
{
	return base + (uint64_t)(int32_t)cursor_u32(cursor);
}

/* Compilers encode an FDE's start as 32 bits relative to the field itself, except in the large code model.
 * A start that was encoded otherwise does not come out within the code, and is passed over. */
static bool read_record(const struct extents *extents, struct cursor *records, struct range *extent)
{
	struct cursor record = cursor_slice(records, cursor_u32(records));
	bool is_fde = cursor_u32(&record) != 0;
	uint64_t start = read_relative(&record, record.offset);
	*extent = (struct range){.start = start, .end = start + cursor_u32(&record)};
	return is_fde && start < extent->end && image_is_code(extents->image, start);
}

void extents_list(const struct extents *extents, range_vec *ranges)
{
	struct range extent;
	for (struct cursor records = extents->records; records.left;)
		if (read_record(extents, &records, &extent))
			vec_push(ranges, extent);
}

static uint64_t table_address(const struct extents *extents, size_t offset)
{
	struct cursor field = image_cursor(extents->image, ".eh_frame_hdr", str_skip(extents->table, offset));
	return read_relative(&field, extents->table_base);
}

bool extents_find(const struct extents *extents, uint64_t address, struct range *extent)
{
	const struct range *listed = ranges_at(&extents->listed, address);
	if (listed) {
		*extent = *listed;
		return true;
	}
	size_t after = PARTITION_POINT(i, extents->table.len / PAIR_BYTES,
				       table_address(extents, i * PAIR_BYTES) <= address);
	if (!after)
		return false;
	struct cursor records = extents->records;
	cursor_skip(&records, table_address(extents, after * PAIR_BYTES - sizeof(uint32_t)) - records.offset);
	return read_record(extents, &records, extent) && range_holds(extent, address);
}
