/* The checks that let every later stage trust a profile. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* Times stay within this of zero, so that differences and sums of two cannot overflow. */
#define MAX_TIME (INT64_MAX / 2)

struct error *profile_validate(const struct profile *profile);
