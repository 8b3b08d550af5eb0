/* Writes a .cairn file, all at once or piece by piece while a profile grows. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

struct cairn_writer;

/* Borrows the file. */
NEVER_NULL struct cairn_writer *cairn_writer_create(FILE *file);
void cairn_writer_destroy(struct cairn_writer *writer);
DEFINE_AUTO(cairn_writer_destroy, struct cairn_writer *)

/* Appends the table entries that are new since the last flush, and all the samples, calls, freed blocks and
 * edges that the profile holds now: the caller empties those before the next flush. Entries already written
 * must not change, but for processes, the header's fields and the states of modules. What was written stays
 * readable after a failure. */
struct error *cairn_writer_flush(struct cairn_writer *writer, const struct profile *profile);
/* A last flush, and the mark that the file is whole. */
struct error *cairn_writer_finish(struct cairn_writer *writer, const struct profile *profile);
