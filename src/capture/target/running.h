/* What /proc says of processes that were there before the recording. None is stopped or traced. */
#pragma once

#include "capture/stream/threads.h"

/* Reads one line of /proc/PID/maps. False unless it maps code. */
bool running_parse_mapping(struct str line, struct mapping_event *mapping);
/* Reports those of the process's threads and mappings that are not known yet. False if its mappings may not
 * be read. */
bool running_describe(int32_t pid, struct resolver *resolver, struct threads *threads);
/* A sample of a sleeping thread, with the few registers that the kernel shows. NULL if it is not asleep, is a
 * kernel thread, or may not be read. */
struct record *running_sample_sleeper(int32_t pid, int32_t tid);
