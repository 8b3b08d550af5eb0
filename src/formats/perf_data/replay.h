/* Plays the kernel's records of a perf.data file, in order of time, into the resolver. */
#pragma once

#include "formats/perf_data/state.h"

void replay_record(struct replay *replay, const struct perf_record *record);
/* Completes the profile, and releases the replay's memory. */
void replay_finish(struct replay *replay);
