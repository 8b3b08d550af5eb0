/* What the kernel itself has counted for the open events, and what follows for the profile. */
#pragma once

#include "capture/perf/handler.h"

/* Divides the records that found their ring full into samples and others. It reads every open event, but only
 * if a new loss has been announced or one `may_be_unannounced`. */
void totals_count_losses(struct perf_handler *handler, bool may_be_unannounced);
/* Sets the recording's coverage, and warns of what the kernel held back. */
void totals_finish(struct perf_handler *handler);
