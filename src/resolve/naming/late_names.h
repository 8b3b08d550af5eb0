/* Names that come only once a recording is over: from debuginfod, and from the map that Java writes at exit.
 */
#pragma once

#include "resolve/naming/namer.h"

/* Renames the frames in the profile, and leaves in its `stack_moves` what that means for the samples that
 * were written out before. Every site must have been named, and no sample may follow. */
void add_late_names(struct namer *namer, bool may_download);
