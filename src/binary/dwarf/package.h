/*
 * A .dwp package: the .dwo files of a program joined into one, with an index of each unit's part of each
 * section. libdw before 0.191 cannot read these, so a unit is cut out again as the file that it was.
 */
#pragma once

#include "binary/elf/image.h"

/* Leaves NULL if the package has no unit with this id. */
struct error *package_extract(struct image *package, uint64_t id, struct image **result);
