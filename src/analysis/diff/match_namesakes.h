/* Functions that share a name are shown with their places, and those move from one build to the next. */
#pragma once

#include "analysis/view/view.h"

/* Renames symbols so that a function has the same name in all the views, which were made with `names_only`.
 * The places shown are those of the last view that has the function. */
void match_namesakes(struct view *const *views, size_t count);
