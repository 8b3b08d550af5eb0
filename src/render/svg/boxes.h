/* The plain image's boxes. The script reuses their elements, so those are a contract with viewer/src/svg. */
#pragma once

#include "analysis/calls/call_stats.h"
#include "render/svg/layout.h"

/* The group of the boxes that have elements. `stats` has those of each box, or is NULL. */
void boxes_add_drawn(struct strbuf *svg, const struct layout *layout, const struct call_stats *stats);
/* The group of all the others, as lines of pixels. */
void boxes_add_outline(struct strbuf *svg, const struct layout *layout);
