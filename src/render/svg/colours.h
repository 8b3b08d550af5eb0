/* The colours of boxes, as 0xRRGGBB. A function's colour depends on its name alone. */
#pragma once

#include "render/svg/graph.h"

#define VANISHED_COLOUR 0xb9a8e6
#define LEADS_TO_VANISHED_COLOUR 0xe4def5

uint32_t palette_colour(int palette, const struct box *box, struct str module);
/* From blue at -1, through near white, to red at 1. */
uint32_t change_colour(double change);
