/* The file of the preloaded library, which Cairn carries within itself. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "profile/heap.h"

/* Puts it in a folder of this user's that all may read, and appends "LD_PRELOAD=...\0" with it first. The
 * file stays: a program that outlives the recording still names it, and nobody else must get to put one
 * there. */
struct error *heap_library_install(struct strbuf *environment);
