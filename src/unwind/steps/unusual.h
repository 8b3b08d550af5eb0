/* The steps that plain rules do not cover. */
#pragma once

#include "unwind/steps/step.h"

/* For any rule but RULE_OFFSETS. */
enum stack_end step_unusually(struct unwinder *unwinder, const struct code_map *map);
/* After a RULE_OFFSETS has ended in `failure`. */
enum stack_end step_past_tables(struct unwinder *unwinder, enum stack_end failure,
				const struct code_map *map);
