/* What `cairn doctor` says of runtimes. */
#pragma once

#include "binary/diagnose.h"

/* Adds a finding if the file, or a library beside it that it needs, holds a runtime. */
void checkup_runtime_in(const char *path, struct diagnosis *diagnosis);
/* Adds one for each runtime, as its usual command in PATH has it. */
void checkup_runtimes(struct diagnosis *diagnosis);
