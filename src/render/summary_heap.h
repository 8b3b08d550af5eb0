/* The last words of `cairn record --heap`. */
#pragma once

#include <stdio.h>

#include "profile/profile.h"

/* The peak, the bytes that were never freed, and the functions with most of each. */
void summary_write_heap(const struct profile *profile, FILE *out);
