/* Naming a finished recording's frames with files that were not at hand when it was made. */
#pragma once

#include "base/input.h"
#include "binary/locate/search_paths.h"
#include "profile/building/builder.h"

/* Renames the frames of each module for which `paths` lead to more than the recorder had. Does nothing
 * unless they name a sysroot or a debug folder. */
void rename_frames(struct builder *builder, const struct search_paths *paths, struct progress progress,
		   bool by_address);
