/* Files that Cairn knows and does not read. Each is refused by name, with the way on if there is one. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* NULL unless `head`, the start of an input, is of such a kind. No signature here fits a format that is read.
 */
struct error *refuse_known_file(const char *name, struct str head);
struct error *refuse_known_folder(const char *path);
