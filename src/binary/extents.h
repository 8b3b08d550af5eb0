/* Where functions start and end according to .eh_frame, which even a stripped file has. */
#pragma once

#include "binary/image.h"
#include "binary/ranges.h"

/* Gives sealed ranges, one for each FDE. */
void extents_read(struct image *image, range_vec *extents);
