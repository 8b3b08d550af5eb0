/* Files whose recorder is still at work, or was killed. */
#pragma once

#include "base/error.h"

/* Whether the file is a .cairn file that is whole. */
bool cairn_file_is_finished(const char *path);
/* Ends an unfinished file after its last whole chunk, or removes it if it never got as far as a metric. Any
 * other file is left alone. */
struct error *cairn_file_seal(const char *path);
