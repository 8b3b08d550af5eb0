/*
 * The V8 CPU profiles inside a Chrome trace: its Profile, ProfileChunk and CpuProfile events.
 * An event's arguments can come before its name, so every event is offered in two steps.
 */
#pragma once

#include "base/json_reader.h"
#include "profile/building/builder.h"

struct trace_profiles;

NEVER_NULL struct trace_profiles *trace_profiles_create(struct builder *builder);
void trace_profiles_destroy(struct trace_profiles *profiles);

/* Reads the value of "data" in the "args" of any event, whatever its type. */
void trace_profiles_read_data(struct trace_profiles *profiles, struct json_reader *json);
/* Ends an event, with or without data. `thread` is the caller's own number for the event's thread. */
void trace_profiles_end_event(struct trace_profiles *profiles, struct str name, struct str id, int64_t pid,
			      uint32_t thread);
/* Adds the samples to the builder. `threads` has the profile's thread for each of the caller's numbers. */
struct error *trace_profiles_finish(struct trace_profiles *profiles, const uint32_t *threads);
