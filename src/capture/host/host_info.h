/* What a profile says of the machine that it was recorded on. */
#pragma once

#include "profile/building/builder.h"

/* Sets the profile's host, and its wall-clock zero. `clock_offset` is time_namespace_offset(). */
void host_describe(struct builder *builder, int64_t clock_offset);
