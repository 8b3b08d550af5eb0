/* The JavaScript engine of Node.js, from 18. Its frames are on the stack, linked by frame pointers. */
#pragma once

#include "runtimes/runtime.h"

extern const struct runtime v8_runtime;
