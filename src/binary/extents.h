/* Where functions start and end according to .eh_frame, which even a stripped file has. */
#pragma once

#include "binary/image.h"
#include "binary/ranges.h"

/* Zero-initialized is empty. */
struct extents {
	struct image *image;
	struct cursor records; /* .eh_frame; its offsets are addresses */
	struct str table;      /* the sorted pairs in .eh_frame_hdr: a function's start, and its FDE */
	uint64_t table_base;
	range_vec listed; /* where there is no such table */
};

void extents_init(struct extents *extents, struct image *image);
void extents_deinit(struct extents *extents);
/* False if no FDE covers the address. */
bool extents_find(const struct extents *extents, uint64_t address, struct range *extent);
/* Appends the range of every FDE. */
void extents_list(const struct extents *extents, range_vec *ranges);
