/* Tells the user in which functions without unwind tables stacks were truncated, and why. */
#pragma once

#include "resolve/naming/namer.h"
#include "resolve/stacks/derivation.h"

/* Adds the most frequent ones to the profile's properties. Their sites must have been named. */
void dead_ends_describe(const struct derivations *derivations, struct namer *namer);
