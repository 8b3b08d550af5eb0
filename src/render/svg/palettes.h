/* The palettes of flamegraph.pl. The first is the rule of render/colour.h, which all other views follow. */
#pragma once

#include "render/colour.h"

/* The words of --palette, in the order of the table in palettes.c. */
#define FLAME_PALETTES "hot|module|java|js|perl|mem|io|wakeup|chain|red|green|blue|aqua|yellow|purple|orange"

uint32_t palette_colour(int palette, struct str name, struct str module, enum frame_kind kind, bool inlined);
/* One colour for all the frames of a kind. */
uint32_t palette_kind_colour(int palette, enum frame_kind kind);
