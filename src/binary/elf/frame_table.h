/*
 * The entries of .eh_frame or .debug_frame: which code each covers, and the instructions that describe its
 * frames. Even a stripped file has the first, so it also tells where functions start and end.
 *
 * An FDE covers one function, and points to a CIE for what many functions have in common.
 */
#pragma once

#include "binary/elf/image.h"
#include "binary/names/ranges.h"

/* An FDE, together with its CIE. */
struct frame_entry {
	struct range code;
	struct cursor common_instructions, instructions; /* DW_CFA_*; those of the CIE run first */
	uint64_t code_factor, data_factor, return_column;
	uint8_t address_encoding; /* DW_EH_PE_* */
	bool is_signal_frame;
};

/* Zero-initialized is empty. It points into the image. */
struct frame_table {
	struct image *image; /* NULL for generated code */
	bool is_64, is_debug_frame;
	struct cursor records; /* in .eh_frame, its offsets are addresses */
	struct str pairs;      /* the sorted ones in .eh_frame_hdr: a function's start, and its FDE */
	uint64_t pairs_base;
	range_vec listed; /* where there are no pairs; an id is the FDE's place in `records` */
};

void frame_table_init_eh_frame(struct frame_table *table, struct image *image);
void frame_table_init_debug_frame(struct frame_table *table, struct image *image);
/* An .eh_frame that lies at `address`, in this machine's byte order. */
void frame_table_init_bytes(struct frame_table *table, struct str bytes, uint64_t address, bool is_64);
/* Leaves it empty. */
void frame_table_deinit(struct frame_table *table);

/* False if no FDE covers the address, or that one is damaged. */
bool frame_table_find(const struct frame_table *table, uint64_t address, struct frame_entry *entry);
/* Appends the range of every FDE. */
void frame_table_list(const struct frame_table *table, range_vec *ranges);

/* Reads an address that has an entry's `address_encoding`. */
uint64_t frame_table_read_address(struct cursor *cursor, uint8_t encoding);
