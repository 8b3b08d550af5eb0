/* The part of a replay that finds each sample's stack: in a call chain, the LBR, or a copy of the stack. */
#pragma once

#include "formats/perf_data/state.h"

void replay_sample(struct replay *replay, const struct perf_record *record);
void replay_deferred_chain(struct replay *replay, const struct perf_record *record);
/* Adds the oldest `count` deferred samples without their user frames. */
void replay_give_up_deferred(struct replay *replay, size_t count);
