#include "binary/elf/image.h"

#include <elfutils/libdwelf.h>
#include <pthread.h>
#include <sys/param.h>

enum { PAGE_BYTES = 4096 };

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

static struct image *image_create(const char *name, int fd)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_libelf);
	struct image *image = xcalloc(1, sizeof *image);
	image->name = xstrdup(name);
	image->fd = fd;
	return image;
}

static void release(struct image *image)
{
	if (!image)
		return;
	elf_end(image->elf);
	if (image->fd >= 0)
		close(image->fd);
	vec_foreach (buffer, &image->buffers)
		free(*buffer);
	vec_deinit(&image->buffers);
	map_deinit(&image->inflated);
	vec_deinit(&image->segments);
	free(image->name);
	free(image);
}

void image_destroy(struct image *image)
{
	release(image ? image->plain : NULL);
	release(image);
}

static int compare_segments(const void *a, const void *b, void *context)
{
	(void)context;
	return COMPARE(((const struct segment *)a)->address, ((const struct segment *)b)->address);
}

static void read_segments(struct image *image)
{
	GElf_Phdr header;
	GElf_Shdr text;
	for (int i = 0; gelf_getphdr(image->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vec_push(&image->segments,
				 (struct segment){header.p_vaddr, header.p_offset, header.p_filesz,
						  header.p_memsz, header.p_flags & PF_X});
	if (image->type == ET_REL && image_section(image, ".text", &text))
		vec_push(&image->segments,
			 (struct segment){0, text.sh_offset, text.sh_size, text.sh_size, true});
	vec_sort(&image->segments, compare_segments, NULL);
}

static bool lacks_code(const struct image *image)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			return header.sh_type == SHT_NOBITS;
	return false;
}

/* A debug file keeps the segments' addresses but not their offsets. Linkers pack segments in order, each
 * at the first offset that has its address's place within a page. */
static void infer_offsets(struct image *image)
{
	uint64_t end = 0;
	vec_foreach (segment, &image->segments) {
		segment->offset = end + (segment->address - end) % PAGE_BYTES;
		segment->file_size = segment->memory_size;
		end = segment->offset + segment->file_size;
	}
}

static struct error *read_headers(struct image *image)
{
	GElf_Ehdr header;
	if (!image->elf || !gelf_getehdr(image->elf, &header))
		return error_new("%s: not an ELF file", image->name);
	image->type = header.e_type;
	image->machine = header.e_machine;
	image->entry = header.e_entry;
	image->is_64 = header.e_ident[EI_CLASS] == ELFCLASS64;
	image->swap = (header.e_ident[EI_DATA] == ELFDATA2LSB) != (BYTE_ORDER == LITTLE_ENDIAN);
	image->is_cut_short = header.e_shoff && !elf_nextscn(image->elf, NULL);
	read_segments(image);
	image->is_debug_only = lacks_code(image);
	if (image->is_debug_only)
		infer_offsets(image);
	const void *build_id;
	ssize_t size = dwelf_elf_gnu_build_id(image->elf, &build_id);
	image->build_id = size > 0 ? (struct str){build_id, (size_t)size} : STR("");
	return NULL;
}

struct error *image_from_fd(int fd, const char *name, enum image_access access, struct image **result)
{
	AUTO(image_destroy) struct image *image = image_create(name, fd);
	if (fstat(fd, &image->opened) < 0)
		return error_errno("%s", name);
	/* A private mapping, because dwarf/file.c hides sections from libdw. */
	image->elf = elf_begin(fd, access == IMAGE_MAPPED ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ, NULL);
	TRY(read_headers(image));
	if (access == IMAGE_MAPPED && elf_cntl(image->elf, ELF_C_FDREAD) == 0)
		close(take_fd(&image->fd));
	*result = TAKE(image);
	return NULL;
}

struct error *image_from_buffer(char *buffer, size_t size, const char *name, struct image **result)
{
	AUTO(image_destroy) struct image *image = image_create(name, -1);
	vec_push(&image->buffers, buffer);
	image->elf = elf_memory(buffer, size);
	TRY(read_headers(image));
	*result = TAKE(image);
	return NULL;
}

struct error *image_from_memory(struct str bytes, const char *name, struct image **result)
{
	return image_from_buffer(memcpy(xmalloc(bytes.len + 1), bytes.ptr, bytes.len), bytes.len, name,
				 result);
}

bool image_has_changed(const struct image *image)
{
	struct stat now;
	if (!image || image->fd < 0 || fstat(image->fd, &now) < 0)
		return false;
	return now.st_size != image->opened.st_size || now.st_mtim.tv_sec != image->opened.st_mtim.tv_sec ||
	       now.st_mtim.tv_nsec != image->opened.st_mtim.tv_nsec;
}

bool image_program_header(const struct image *image, uint32_t type, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(image->elf, i, header); i++)
		if (header->p_type == type)
			return true;
	return false;
}

const struct segment *image_mapped_segment(const struct image *image, uint64_t offset, uint64_t size)
{
	const struct segment *best = NULL;
	uint64_t best_overlap = 0, end = offset + (size ? size : PAGE_BYTES);
	vec_foreach (segment, &image->segments) {
		uint64_t from = MAX(offset, segment->offset);
		uint64_t to = MIN(end, segment->offset + segment->file_size);
		if (segment->executable && from < to && to - from > best_overlap) {
			best = segment;
			best_overlap = to - from;
		}
	}
	return best;
}

uint64_t image_offset_address(const struct image *image, uint64_t offset)
{
	const struct segment *segment = image_mapped_segment(image, offset, 1);
	return segment ? segment_address(segment, offset) : offset;
}

/* The segment that holds an address, or NULL. */
static const struct segment *image_segment_at(const struct image *image, uint64_t address)
{
	const struct segment *segments = image->segments.data;
	size_t after = PARTITION_POINT(i, image->segments.len, segments[i].address <= address);
	if (!after || address - segments[after - 1].address >= segments[after - 1].memory_size)
		return NULL;
	return &segments[after - 1];
}

bool image_is_code(const struct image *image, uint64_t address)
{
	const struct segment *segment = image_segment_at(image, address);
	return image->type == ET_REL || (address && segment && segment->executable);
}

struct str image_bytes_at(struct image *image, uint64_t address, uint64_t size)
{
	const struct segment *segment = image_segment_at(image, address);
	if (!segment || image->is_debug_only || address - segment->address >= segment->file_size)
		return STR("");
	uint64_t within = address - segment->address;
	Elf_Data *data = elf_getdata_rawchunk(image->elf, (int64_t)(segment->offset + within),
					      MIN(size, segment->file_size - within), ELF_T_BYTE);
	return data && data->d_buf ? (struct str){data->d_buf, data->d_size} : STR("");
}
