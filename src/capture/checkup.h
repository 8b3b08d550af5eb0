/* What this user can record on this kernel, found by trying it. Nothing is sampled. */
#pragma once

#include "binary/diagnose.h"

/* The engines, and each thing that needs more privileges than a command's own user code does. */
void checkup_abilities(struct diagnosis *diagnosis);
/* The generic events. */
void checkup_events(struct diagnosis *diagnosis);
