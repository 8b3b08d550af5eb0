#include "binary/elf/repack.h"

#include <sys/param.h>

#include "base/strbuf.h"

enum { ALIGNMENT = 8, MOST_SECTIONS = 1000 };

/* The file's header, then the section headers, the contents, and the names as the last section. */
struct layout {
	VEC(Elf64_Shdr) headers;
	struct strbuf names;
	size_t size;
};

static void layout_deinit(struct layout *layout)
{
	vec_deinit(&layout->headers);
	strbuf_deinit(&layout->names);
}

static void place(struct layout *layout, uint32_t type, size_t name, uint64_t size)
{
	vec_push(&layout->headers, (Elf64_Shdr){.sh_name = (uint32_t)name,
						.sh_type = type,
						.sh_offset = layout->size,
						.sh_size = size,
						.sh_addralign = 1});
	layout->size += roundup(size, ALIGNMENT);
}

static void lay_out(struct layout *layout, const section_vec *sections)
{
	layout->size = sizeof(Elf64_Ehdr) + (sections->len + 2) * sizeof(Elf64_Shdr);
	vec_push(&layout->headers, (Elf64_Shdr){0});
	strbuf_add_char(&layout->names, '\0');
	vec_foreach (section, sections) {
		place(layout, SHT_PROGBITS, layout->names.len, section->size);
		struct str name = str_from(section->name);
		if (str_strip_prefix(&name, STR(".zdebug_")))
			strbuf_add(&layout->names, STR(".debug_"));
		strbuf_add(&layout->names, name);
		strbuf_add_char(&layout->names, '\0');
	}
	place(layout, SHT_STRTAB, 0, layout->names.len);
}

/* In the file's byte order. */
static void put(void *to, void *from, size_t size, Elf_Type type, unsigned encoding)
{
	Elf_Data source = {.d_buf = from, .d_type = type, .d_version = EV_CURRENT, .d_size = size};
	Elf_Data target = {.d_buf = to, .d_version = EV_CURRENT, .d_size = size};
	elf64_xlatetof(&target, &source, encoding);
}

static void put_headers(char *file, const struct image *like, const struct layout *layout)
{
	uint8_t encoding = like->swap == (BYTE_ORDER == LITTLE_ENDIAN) ? ELFDATA2MSB : ELFDATA2LSB;
	Elf64_Ehdr header = {
		.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, encoding, EV_CURRENT},
		.e_type = ET_DYN,
		.e_machine = like->machine,
		.e_version = EV_CURRENT,
		.e_shoff = sizeof header,
		.e_ehsize = sizeof header,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = (uint16_t)layout->headers.len,
		.e_shstrndx = (uint16_t)(layout->headers.len - 1)};
	put(file, &header, sizeof header, ELF_T_EHDR, encoding);
	put(file + sizeof header, layout->headers.data, layout->headers.len * sizeof(Elf64_Shdr), ELF_T_SHDR,
	    encoding);
	memcpy(file + vec_last(&layout->headers).sh_offset, layout->names.data, layout->names.len);
}

struct error *image_repack(const struct image *like, const section_vec *sections, struct image **result)
{
	if (sections->len > MOST_SECTIONS)
		return error_new("%s: too many sections of debug information", like->name);
	SCOPED(layout_deinit) struct layout layout = {0};
	lay_out(&layout, sections);
	AUTO(free) char *file = xmalloc(layout.size);
	put_headers(file, like, &layout);
	for (size_t i = 0; i < sections->len; i++)
		TRY(image_unpack_section(like, &sections->data[i],
					 file + layout.headers.data[i + 1].sh_offset));
	return image_from_buffer(TAKE(file), layout.size, like->name, result);
}

char *repacked_bytes(struct image *repacked, size_t index)
{
	GElf_Shdr header = {0};
	gelf_getshdr(elf_getscn(repacked->elf, index + 1), &header);
	return (char *)repacked->buffers.data[0] + header.sh_offset;
}
