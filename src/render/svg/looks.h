/* The fills and classes of boxes. */
#pragma once

#include "render/svg/graph/graph.h"

bool look_is_truncation(const struct look *look);
/* The values of its attributes. */
void look_add_fill(struct strbuf *svg, const struct flame_graph *graph, const struct look *look);
void look_add_classes(struct strbuf *svg, const struct look *look);

/* Boxes in the outline have a few colours only, so that neighbours merge. */
uint32_t look_outline_colour(const struct flame_graph *graph, const struct look *look);
/* "#rrggbb" */
void svg_add_colour(struct strbuf *svg, uint32_t colour);
