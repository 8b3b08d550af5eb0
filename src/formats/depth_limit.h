/* Recorders cut call chains at a fixed depth and do not say so. The sign is that chains pile up there. */
#pragma once

#include "profile/building/builder.h"

/* What may have cut the chains of a format. */
enum depth_limit { LIMITED_BY_NOTHING, LIMITED_BY_PERF, LIMITED_BY_HWPMC, LIMITED_BY_HWPMC_OR_PMCSTAT };

/* Looks at the samples from `first_sample` on, and warns with the remedy if they show the sign. */
void depth_limit_warn(struct builder *builder, size_t first_sample, enum depth_limit limit, const char *path);
