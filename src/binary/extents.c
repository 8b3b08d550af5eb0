#include "binary/extents.h"

/* Compilers encode an FDE's start as 32 bits relative to the field itself, except in the large code model.
 * A start that was encoded otherwise does not come out within the code, and is passed over. */
void extents_read(struct image *image, range_vec *extents)
{
	GElf_Shdr header;
	if (!image_section(image, ".eh_frame", &header))
		return;
	struct cursor section = image_cursor(image, ".eh_frame", image_section_bytes(image, ".eh_frame"));
	while (section.left) {
		struct cursor record = cursor_slice(&section, cursor_u32(&section));
		bool is_fde = cursor_u32(&record) != 0;
		uint64_t field = header.sh_addr + record.offset;
		uint64_t start = field + (uint64_t)(int32_t)cursor_u32(&record);
		uint32_t size = cursor_u32(&record);
		if (is_fde && size && image_is_code(image, start))
			vec_push(extents, (struct range){start, start + size, 0});
	}
	ranges_seal(extents);
}
