#include "resolve/modules/placement.h"

#define PAGE_MASK (~UINT64_C(0xfff))

struct extent {
	uint64_t start, end;
};

static struct extent code_extent(const struct image *image)
{
	struct extent code = {0};
	vec_foreach (segment, &image->segments) {
		if (!segment->executable)
			continue;
		code.start = code.end ? code.start : segment->address;
		code.end = segment->address + segment->memory_size;
	}
	return code;
}

/* The ELF address that the event's `start` stands for. */
static uint64_t anchor_address(const struct mapping_event *event, const struct image *image)
{
	if (event->placement == PLACED_AT_BASE)
		return image->segments.data[0].address & PAGE_MASK;
	if (event->placement == PLACED_AT_TEXT)
		return code_extent(image).start & PAGE_MASK;
	if (event->placement == PLACED_AT_ENTRY)
		return image->entry;
	const struct segment *segment =
		event->placement == PLACED_AT_OFFSET ? image_mapped_segment(image, event->offset, 0) : NULL;
	return segment ? segment_address(segment, event->offset) : 0;
}

struct mapping place_mapping(const struct mapping_event *event, uint32_t module, const struct image *image)
{
	if (image && image->segments.len && !placement_can_wait(event)) {
		uint64_t bias = event->start - anchor_address(event, image);
		struct extent code = code_extent(image);
		return (struct mapping){
			.start = code.start + bias, .end = code.end + bias, .bias = bias, .module = module};
	}
	/* Old kernels give the vDSO's address as its offset. */
	bool has_offset = event->placement == PLACED_AT_OFFSET && !str_equal(event->path, STR("[vdso]"));
	uint64_t end = event->start + event->size;
	return (struct mapping){.start = event->start,
				.end = end < event->start ? UINT64_MAX : end,
				.bias = event->placement == PLACED_AT_ENTRY
						? 0
						: event->start - (has_offset ? event->offset : 0),
				.module = module,
				.awaits_file = placement_can_wait(event),
				.is_open_ended = !event->size};
}

static bool maps_module(const struct address_space *space, uint64_t address, uint32_t module)
{
	const struct mapping *mapping = address_space_find(space, address);
	return mapping && mapping->module == module;
}

/* lld packs segments into shared pages of the file, so one offset may fit several. The right one is that with
 * whose bias both ends of the file's code are mapped. */
static const struct segment *mapped_segment(const struct address_space *space, const struct mapping *mapping,
					    const struct image *image)
{
	uint64_t offset = mapping->start - mapping->bias;
	struct extent code = code_extent(image);
	vec_foreach (segment, &image->segments) {
		uint64_t bias = mapping->start - segment_address(segment, offset);
		if (segment->executable && (segment->offset & PAGE_MASK) == offset &&
		    maps_module(space, code.start + bias, mapping->module) &&
		    maps_module(space, code.end - 1 + bias, mapping->module))
			return segment;
	}
	return image_mapped_segment(image, offset, mapping->end - mapping->start);
}

bool place_in_file(const struct address_space *space, struct mapping *mapping, const struct image *image)
{
	const struct segment *segment = mapped_segment(space, mapping, image);
	if (segment)
		mapping->bias = mapping->start - segment_address(segment, mapping->start - mapping->bias);
	return segment != NULL;
}
