/* Checks of the place that a recording goes to, made before anything starts. */
#pragma once

#include "base/error.h"

/* Fails if another recorder has claimed this path. The claim lasts until `fd`, which may be -1, is closed. */
struct error *destination_claim(const char *path, int *fd);
/* Fails if the path is the command's program or one of its arguments, unless it holds an earlier profile. */
struct error *destination_spare_command(const char *path, const char *const *command);
/* Whether what a command prints would land in the recording. */
bool destination_is_stdout(const char *path);
