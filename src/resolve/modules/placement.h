/* Where a file's addresses lie in memory: the one place that converts between the two. */
#pragma once

#include "binary/elf/image.h"
#include "resolve/mapping_event.h"
#include "resolve/processes/address_space.h"

/* Whether place_mapping() can do without the image for now, and leave the rest to place_in_file(). */
static inline bool placement_can_wait(const struct mapping_event *event)
{
	return event->placement == PLACED_AT_OFFSET && event->size;
}

/* `image` is NULL if the file is missing or has not been looked at. */
struct mapping place_mapping(const struct mapping_event *event, uint32_t module, const struct image *image);
/* Turns the bias of a mapping that awaits its file into one that gives ELF addresses. False if the file has
 * no code at that offset. */
bool place_in_file(const struct address_space *space, struct mapping *mapping, const struct image *image);
