/* Applying relocations to a copy of a section, on x86-64 and arm64. Those of other kinds are passed over. */
#pragma once

#include "binary/elf/image.h"

/* Whether this can be done for the image. */
bool can_relocate(const struct image *image);

/* In a relocatable file: fills in the addresses and offsets, as a linker would. */
void relocate_section(struct image *image, Elf_Scn *section, char *copy, size_t size);
/* In a linked file: fills in the pointers to itself, as the loader would with a bias of 0. lld leaves them 0.
 */
void relocate_pointers(struct image *image, uint64_t address, char *copy, size_t size);
