#include "resolve/modules/moved_code.h"

#include <sys/param.h>

#include "base/process_memory.h"

#define HUGE_PAGE_BYTES (UINT64_C(2) << 20)

enum { COMPARED_BYTES = 256, COMPARED_PLACES = 4 };
enum likeness { LIKENESS_UNKNOWN, LIKENESS_SAME, LIKENESS_OTHER };

/* The process may have ended, or not have filled the copy yet. A debugger may have changed a few bytes. */
static enum likeness compare_with_live(int32_t pid, struct image *image, const struct mapping *code)
{
	static const char zeros[COMPARED_BYTES];
	enum likeness likeness = LIKENESS_UNKNOWN;
	for (uint64_t i = 0; i < COMPARED_PLACES && likeness != LIKENESS_SAME; i++) {
		char bytes[COMPARED_BYTES];
		uint64_t address = code->start + (code->end - code->start) / COMPARED_PLACES * i;
		struct str file = image_bytes_at(image, address - code->bias, sizeof bytes);
		if (file.len && read_process_memory(pid, address, bytes, file.len) == (ssize_t)file.len &&
		    memcmp(bytes, zeros, file.len) != 0)
			likeness = memcmp(bytes, file.ptr, file.len) == 0 ? LIKENESS_SAME : LIKENESS_OTHER;
	}
	return likeness;
}

static bool is_program(const struct image *image)
{
	GElf_Phdr header;
	return image->type == ET_EXEC || image_program_header(image, PT_INTERP, &header);
}

/* Narrows the mapping to the file's code. False if it reaches further beyond that than rounding would. */
static bool clip_to_code(const struct image *image, struct mapping *mapping)
{
	uint64_t start = mapping->start - mapping->bias, end = mapping->end - mapping->bias;
	vec_foreach (segment, &image->segments) {
		uint64_t code_end = segment->address + segment->memory_size;
		if (!segment->executable || start >= code_end || end <= segment->address)
			continue;
		mapping->start = MAX(start, segment->address) + mapping->bias;
		mapping->end = MIN(end, code_end) + mapping->bias;
		return start + HUGE_PAGE_BYTES > segment->address && end < code_end + HUGE_PAGE_BYTES;
	}
	return false;
}

/* Nothing tells of an unmapping, so what seems to be replaced may be a library that was closed long ago. Of a
 * process that ran already, only the parts of the file on either side are seen. */
bool find_moved_code(struct modules *modules, const struct address_space *space,
		     const struct mapping_event *event, struct mapping *moved)
{
	uint64_t end = event->start + event->size;
	const uint64_t neighbours[] = {event->start, end - 1, event->start - 1, end};
	for (size_t i = 0; i < ARRAY_LEN(neighbours) && end > event->start; i++) {
		struct mapping *file = address_space_find(space, neighbours[i]);
		if (file)
			modules_place(modules, space, file);
		struct image *image = file ? modules_image(modules, file->module) : NULL;
		if (!image)
			continue;
		*moved = (struct mapping){event->start, end, file->bias, .module = file->module};
		struct mapping code = *moved;
		if (!clip_to_code(image, &code))
			continue;
		enum likeness likeness = modules->options.live ? compare_with_live(event->pid, image, &code)
							       : LIKENESS_UNKNOWN;
		bool is_in_huge_pages = (event->start | end) % HUGE_PAGE_BYTES == 0 &&
					code.start == event->start && code.end == end;
		return likeness ? likeness == LIKENESS_SAME : is_program(image) || is_in_huge_pages;
	}
	return false;
}
