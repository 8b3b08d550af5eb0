/* What `cairn info` says of where and when a profile was made: its clock, host, labels and processes. */
#pragma once

#include "base/json_writer.h"
#include "profile/profile.h"

void summary_context_write_text(const struct profile *profile, FILE *out);
/* Members of the object that is open. */
void summary_context_write_json(const struct profile *profile, struct json_writer *json);
