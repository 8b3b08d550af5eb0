/* How much of a binary's code without unwind tables the flow analysis can unwind. */
#pragma once

#include "binary/diagnose.h"

/* Adds a finding that names the functions where it cannot, unless the tables cover all the code. */
void survey_untabled_code(struct binary *binary, struct diagnosis *diagnosis);
