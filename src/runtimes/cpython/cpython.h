/* CPython, from 3.9. Its frames are on the heap, so a probe copies them at the sample, or they are inferred.
 */
#pragma once

#include "runtimes/runtime.h"

extern const struct runtime cpython_runtime;
