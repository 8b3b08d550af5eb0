/* The checks that let every later stage trust a profile. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

struct error *profile_validate(const struct profile *profile);
