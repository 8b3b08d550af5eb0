/* Steps by the frame pointer, and between Go's stacks. */
#pragma once

#include "unwind/steps/step.h"

/* Gives `failure` if the frame pointer is none. */
enum stack_end step_by_pointer(struct unwinder *unwinder, enum stack_end failure, const struct code_map *map);
/* For RULE_OTHER_STACK, RULE_OTHER_STACK_BARE and RULE_GOROUTINE. */
enum stack_end step_to_other_stack(struct unwinder *unwinder, const struct code_map *map);
