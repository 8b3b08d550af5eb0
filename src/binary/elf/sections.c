/*
 * An image's sections. Compressed ones are inflated here and handed back to libelf, because libdeflate is
 * about three times as fast as the zlib that libelf would use, and libelf before 0.189 knows no zstd.
 */
#include <libdeflate.h>
#include <zstd.h>

#include "base/bounds.h"
#include "binary/elf/image.h"

enum { COMPRESSED_BY_ZLIB = 1, COMPRESSED_BY_ZSTD = 2 };

struct packed {
	uint32_t method;
	uint64_t size;
	struct str bytes;
};

const char *image_section_name(const struct image *image, const GElf_Shdr *header)
{
	size_t names;
	const char *name =
		elf_getshdrstrndx(image->elf, &names) ? NULL : elf_strptr(image->elf, names, header->sh_name);
	return name ? name : "";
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

/* False if the section is not compressed. */
static bool read_packing(const struct image *image, const GElf_Shdr *header, struct str bytes,
			 struct packed *packed)
{
	struct cursor cursor = cursor_over("", bytes, 0); /* libelf has put the header in our byte order */
	if (header->sh_flags & SHF_COMPRESSED) {
		packed->method = cursor_u32(&cursor);
		cursor_skip(&cursor, image->is_64 ? 4 : 0);
		packed->size = image->is_64 ? cursor_u64(&cursor) : cursor_u32(&cursor);
		cursor_skip(&cursor, image->is_64 ? 8 : 4);
	} else if (has_old_compressed_name(image_section_name(image, header)) &&
		   str_equal(cursor_bytes(&cursor, 4), STR("ZLIB"))) {
		packed->method = COMPRESSED_BY_ZLIB;
		packed->size = be64toh(cursor_u64(&cursor));
	} else {
		return false;
	}
	packed->bytes = cursor_bytes(&cursor, cursor.left);
	return true;
}

static bool unpack(const struct packed *packed, void *out)
{
	if (packed->method == COMPRESSED_BY_ZSTD)
		return ZSTD_decompress(out, packed->size, packed->bytes.ptr, packed->bytes.len) ==
		       packed->size;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	if (!inflater)
		alloc_failed();
	enum libdeflate_result result = libdeflate_zlib_decompress(
		inflater, packed->bytes.ptr, packed->bytes.len, out, packed->size, NULL);
	libdeflate_free_decompressor(inflater);
	return result == LIBDEFLATE_SUCCESS;
}

static struct error *inflate_in_place(struct image *image, const struct packed *packed, Elf_Data *data)
{
	if (packed->method != COMPRESSED_BY_ZLIB && packed->method != COMPRESSED_BY_ZSTD)
		return error_new("unknown compression method %u", packed->method);
	if (packed->size > MAX_WHOLE_BYTES || packed->size / MAX_EXPANSION > packed->bytes.len)
		return error_new("too large once decompressed");
	AUTO(free) void *plain = xmalloc(packed->size + 1);
	if (!unpack(packed, plain))
		return error_new("damaged compressed data");
	data->d_buf = plain;
	data->d_size = packed->size;
	data->d_type = ELF_T_BYTE;
	vec_push(&image->buffers, TAKE(plain));
	return NULL;
}

static struct str data_bytes(const Elf_Data *data)
{
	return data->d_buf ? (struct str){data->d_buf, data->d_size} : STR("");
}

struct error *image_read_section(struct image *image, Elf_Scn *section, struct str *bytes)
{
	GElf_Shdr header = {0};
	Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
	const char *name = image_section_name(image, &header);
	if (!data)
		return error_new("%s: %s: %s", image->name, name, elf_errmsg(-1));
	struct packed packed;
	if (read_packing(image, &header, data_bytes(data), &packed)) {
		TRY(error_wrap(inflate_in_place(image, &packed, data), "%s: %s", image->name, name));
		/* Older versions of libdw ask for a section's data, and newer ones for its raw data. */
		Elf_Data *raw = elf_rawdata(section, NULL);
		if (raw)
			*raw = *data;
		header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
		gelf_update_shdr(section, &header);
	}
	*bytes = data_bytes(data);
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
