/*
 * An image's sections. Compressed ones are inflated here, because libdeflate is about three times as fast as
 * the zlib that libelf would use, and libelf before 0.189 knows no zstd.
 */
#include <libdeflate.h>
#include <zstd.h>

#include "base/bounds.h"
#include "binary/elf/image.h"

enum { NOT_COMPRESSED, COMPRESSED_BY_ZLIB, COMPRESSED_BY_ZSTD };

const char *image_section_name(const struct image *image, const GElf_Shdr *header)
{
	size_t names;
	const char *name =
		elf_getshdrstrndx(image->elf, &names) ? NULL : elf_strptr(image->elf, names, header->sh_name);
	return name ? name : "";
}

uint64_t image_section_address(const struct image *image, Elf_Scn *section)
{
	GElf_Shdr header = {0};
	gelf_getshdr(section, &header);
	if (image->type != ET_REL)
		return header.sh_addr;
	bool is_apart =
		header.sh_flags & SHF_EXECINSTR && strcmp(image_section_name(image, &header), ".text") != 0;
	return is_apart ? (uint64_t)elf_ndxscn(section) << 32 : 0;
}

/* Old toolchains call a compressed .debug_info .zdebug_info. */
static bool has_old_compressed_name(const char *name)
{
	return str_starts_with(str_from(name), STR(".zdebug_"));
}

Elf_Scn *image_section(const struct image *image, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
			continue;
		const char *found = image_section_name(image, header);
		if (has_old_compressed_name(found) ? strcmp(found + 2, name + 1) == 0
						   : strcmp(found, name) == 0)
			return section;
	}
	return NULL;
}

static struct error *read_packing(const struct image *image, const GElf_Shdr *header,
				  struct stored_section *stored)
{
	struct cursor cursor =
		cursor_over("", stored->bytes, 0); /* libelf has put the header in our byte order */
	if (header->sh_flags & SHF_COMPRESSED) {
		stored->compression = cursor_u32(&cursor);
		cursor_skip(&cursor, image->is_64 ? 4 : 0);
		stored->size = image->is_64 ? cursor_u64(&cursor) : cursor_u32(&cursor);
		cursor_skip(&cursor, image->is_64 ? 8 : 4);
	} else if (has_old_compressed_name(stored->name) &&
		   str_equal(cursor_bytes(&cursor, 4), STR("ZLIB"))) {
		stored->compression = COMPRESSED_BY_ZLIB;
		stored->size = be64toh(cursor_u64(&cursor));
	} else {
		return NULL;
	}
	stored->bytes = cursor_bytes(&cursor, cursor.left);
	if (stored->compression != COMPRESSED_BY_ZLIB && stored->compression != COMPRESSED_BY_ZSTD)
		return error_new("unknown compression method %u", stored->compression);
	if (stored->size > MAX_WHOLE_BYTES || stored->size / MAX_EXPANSION > stored->bytes.len)
		return error_new("too large once decompressed");
	return NULL;
}

struct error *image_stored_section(const struct image *image, Elf_Scn *section, struct stored_section *stored)
{
	GElf_Shdr header = {0};
	const Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
	const char *name = image_section_name(image, &header);
	if (!data)
		return error_new("%s: %s: %s", image->name, name, elf_errmsg(-1));
	*stored = stored_as_is(name, data->d_buf ? (struct str){data->d_buf, data->d_size} : STR(""));
	return error_wrap(read_packing(image, &header, stored), "%s: %s", image->name, name);
}

static bool unpack(const struct stored_section *stored, void *out)
{
	if (stored->compression == NOT_COMPRESSED) {
		memcpy(out, stored->bytes.ptr, stored->size);
		return true;
	}
	if (stored->compression == COMPRESSED_BY_ZSTD)
		return ZSTD_decompress(out, stored->size, stored->bytes.ptr, stored->bytes.len) ==
		       stored->size;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	if (!inflater)
		alloc_failed();
	enum libdeflate_result result = libdeflate_zlib_decompress(
		inflater, stored->bytes.ptr, stored->bytes.len, out, stored->size, NULL);
	libdeflate_free_decompressor(inflater);
	return result == LIBDEFLATE_SUCCESS;
}

struct error *image_unpack_section(const struct image *image, const struct stored_section *stored, void *out)
{
	return unpack(stored, out) ? NULL
				   : error_new("%s: %s: damaged compressed data", image->name, stored->name);
}

struct error *image_read_section(struct image *image, Elf_Scn *section, struct str *bytes)
{
	struct stored_section stored = {0};
	TRY(image_stored_section(image, section, &stored));
	if (stored.compression == NOT_COMPRESSED) {
		*bytes = stored.bytes;
		return NULL;
	}
	uint32_t *buffer = map_slot(&image->inflated, elf_ndxscn(section));
	if (*buffer == NO_ID) {
		AUTO(free) void *plain = xmalloc(stored.size + 1);
		TRY(image_unpack_section(image, &stored, plain));
		*buffer = (uint32_t)vec_push(&image->buffers, TAKE(plain));
	}
	*bytes = (struct str){image->buffers.data[*buffer], stored.size};
	return NULL;
}

struct str image_section_bytes(struct image *image, const char *name)
{
	GElf_Shdr header;
	struct str bytes = STR("");
	Elf_Scn *section = image_section(image, name, &header);
	if (section)
		error_destroy(image_read_section(image, section, &bytes));
	return bytes;
}
