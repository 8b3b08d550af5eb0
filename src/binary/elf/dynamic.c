/* An image's dynamic section. */
#include "binary/elf/image.h"

void image_dynamic_values(const struct image *image, int64_t tag, u64_vec *values)
{
	Elf_Scn *section = image_section(image, ".dynamic", &(GElf_Shdr){0});
	Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;
	GElf_Dyn entry;
	for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
		if (entry.d_tag == tag)
			vec_push(values, entry.d_un.d_val);
}

void image_dynamic_strings(const struct image *image, int64_t tag, name_vec *strings)
{
	GElf_Shdr header;
	if (!image_section(image, ".dynamic", &header))
		return;
	AUTO_VEC u64_vec offsets = {0};
	image_dynamic_values(image, tag, &offsets);
	vec_foreach (offset, &offsets) {
		const char *string = elf_strptr(image->elf, header.sh_link, *offset);
		if (string)
			vec_push(strings, string);
	}
}
