/* The words for the model's enums: a key for JSON and files, which never changes, and a phrase for people. */
#pragma once

#include "profile/profile.h"

struct term {
	const char *key, *phrase;
};

extern const struct term stack_end_terms[STACK_END_COUNT];
extern const struct term stack_status_terms[STACK_STATUS_COUNT];
extern const struct term module_state_terms[MODULE_STATE_COUNT];
extern const struct term frame_kind_terms[FRAME_KIND_COUNT];
extern const struct term counter_terms[COUNTER_COUNT];
