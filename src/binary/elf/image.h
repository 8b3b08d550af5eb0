/*
 * One ELF file, of any class, byte order and machine: its identity, segments and sections.
 *
 * An "offset" counts bytes of the file, and an "address" is what the file's own tables use, before the
 * loader adds its bias. A relocatable file (a Linux kernel module) has one segment: .text, at address 0.
 * Its other sections of code, which the kernel places as it likes, are given addresses far from that.
 * Use an image from one thread at a time.
 */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/map.h"

struct segment {
	uint64_t address, offset;
	uint64_t file_size, memory_size;
	bool executable;
};

struct image {
	char *name;
	Elf *elf;
	uint16_t type, machine; /* ET_DYN, EM_X86_64 and so on */
	bool is_64, swap;	/* swap: its byte order is not this machine's */
	bool is_debug_only;	/* the code was left out; the segments' offsets are inferred */
	bool is_cut_short;	/* its section headers are gone */
	uint64_t entry;
	struct str build_id;	      /* raw bytes; empty if it has none */
	VEC(struct segment) segments; /* the loadable ones, by address */
	struct image
		*plain; /* owned: its DWARF as libdw can read it, where the file has it otherwise; or NULL */

	/* Private. */
	int fd;
	struct stat opened;
	VEC(void *) buffers;
	struct map inflated; /* by section: its buffer */
};

enum image_access {
	IMAGE_MAPPED, /* fastest, but the file must not shrink while it is in use */
	IMAGE_COPIED, /* each section is read when first needed, so nothing done to the file can hurt */
};

/* Takes `fd` over, also when it fails. */
struct error *image_from_fd(int fd, const char *name, enum image_access access, struct image **result);
/* Copies `bytes`. */
struct error *image_from_memory(struct str bytes, const char *name, struct image **result);
/* Takes `buffer`, which came from malloc(), over, also when it fails. */
struct error *image_from_buffer(char *buffer, size_t size, const char *name, struct image **result);
void image_destroy(struct image *image);
DEFINE_AUTO(image_destroy, struct image *)

/* Whether an IMAGE_COPIED file was written to since it was opened. What was read meanwhile must not be
 * trusted. */
bool image_has_changed(const struct image *image);

/* The first one of this type. */
bool image_program_header(const struct image *image, uint32_t type, GElf_Phdr *header);

/* Segments may share a page of the file, and a mapping starts at a page. This gives the executable segment
 * that a mapping of `size` bytes (0 if unknown) at `offset` is for, or NULL. */
const struct segment *image_mapped_segment(const struct image *image, uint64_t offset, uint64_t size);

/* In a linked file it is false for 0, where linkers leave the debug information of discarded functions. */
bool image_is_code(const struct image *image, uint64_t address);

/* For the frames of a module that had no file, which hold offsets. One outside the code stays as it is. */
uint64_t image_offset_address(const struct image *image, uint64_t offset);

static inline uint64_t segment_address(const struct segment *segment, uint64_t offset)
{
	return offset - segment->offset + segment->address;
}

/* "" if the section has no readable name. */
const char *image_section_name(const struct image *image, const GElf_Shdr *header);
uint64_t image_section_address(const struct image *image, Elf_Scn *section);
/* The first section of this name that has contents, or NULL. */
Elf_Scn *image_section(const struct image *image, const char *name, GElf_Shdr *header);
/* A section's contents, decompressed. Empty if it is missing or damaged. They last as long as the image. */
struct str image_section_bytes(struct image *image, const char *name);
/* The same for a section at hand. */
struct error *image_read_section(struct image *image, Elf_Scn *section, struct str *bytes);

/* Appends the values of the dynamic section's entries that have this tag. */
void image_dynamic_values(const struct image *image, int64_t tag, u64_vec *values);
/* The same for a tag whose values are strings. They last as long as the image. */
void image_dynamic_strings(const struct image *image, int64_t tag, name_vec *strings);

/* A section as the file has it. */
struct stored_section {
	const char *name;
	struct str bytes;
	uint32_t compression; /* 0 for none */
	uint64_t size;	      /* once decompressed */
};

static inline struct stored_section stored_as_is(const char *name, struct str bytes)
{
	return (struct stored_section){name, bytes, 0, bytes.len};
}

struct error *image_stored_section(const struct image *image, Elf_Scn *section,
				   struct stored_section *stored);
/* `out` has room for its `size`. */
struct error *image_unpack_section(const struct image *image, const struct stored_section *stored, void *out);

/* The file's bytes from `address` on: `size` of them, or fewer where the segment ends. */
struct str image_bytes_at(struct image *image, uint64_t address, uint64_t size);

static inline bool image_has_section(const struct image *image, const char *name)
{
	GElf_Shdr header;
	return image && image_section(image, name, &header);
}

static inline struct cursor image_cursor(const struct image *image, const char *name, struct str bytes)
{
	struct cursor cursor = cursor_over(name, bytes, 0);
	cursor.swap = image->swap;
	return cursor;
}
