/* The JVM of OpenJDK, from 17. Its frames are on the stack, and its code cache says what they are. */
#pragma once

#include "runtimes/runtime.h"

extern const struct runtime hotspot_runtime;
