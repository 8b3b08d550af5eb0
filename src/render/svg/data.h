/*
 * Every box of the graph, for the script; viewer/src/svg/data.ts is the other half. There are two packed
 * parts: texts, each ended by a NUL, and columns of numbers. The script does no sums and knows no units: all
 * that it shows of a box is among the texts.
 */
#pragma once

#include <stdio.h>

#include "analysis/calls/call_stats.h"
#include "render/svg/layout.h"

/* `stats` has those of each box, or is NULL. */
void flame_data_write(const struct layout *layout, const struct call_stats *stats, FILE *out);
