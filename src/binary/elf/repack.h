/* An ELF file in memory, made of chosen sections. It is how libdw gets to read what it cannot take from the
 * file itself. */
#pragma once

#include "binary/elf/image.h"

typedef VEC(struct stored_section) section_vec;

/* The sections are copied and decompressed, and a .zdebug_ name becomes .debug_. The result has the name,
 * machine and byte order of `like`. */
struct error *image_repack(const struct image *like, const section_vec *sections, struct image **result);
/* The copy of the section with this index, to edit before anything has read it. */
char *repacked_bytes(struct image *repacked, size_t index);
