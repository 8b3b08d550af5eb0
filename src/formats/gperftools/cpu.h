/*
 * gperftools' CPU profiles. All numbers are words of the recorded machine: a header of 0, 3, 0, the period in
 * microseconds and 0; records of a count, a depth and that many addresses; the record 0, 1, 0; and then
 * /proc/PID/maps as text.
 */
#pragma once

#include "formats/format.h"

bool gperftools_is_cpu(struct str head);
struct error *gperftools_read_cpu(const struct source *source, struct builder *builder);
