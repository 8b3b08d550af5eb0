/* From each kind of a JVM's frames to its caller. */
#pragma once

#include "runtimes/hotspot/code_cache.h"

struct hotspot {
	struct hotspot_layout layout;
	bool has_layout, has_run_java;
	struct code_cache cache;
	struct ways_out interpreter_ways;
	uint64_t java_call; /* the return address of the latest frame that was a Java method's */
};

/* As a runtime's `step`, once the layout is known. */
enum step_result hotspot_step(struct hotspot *jvm, struct runtime_step *step, uint32_t *frame);
