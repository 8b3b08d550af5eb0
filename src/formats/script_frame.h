/* Frames for the formats that know source files but no binaries. */
#pragma once

#include "profile/builder.h"

/* A line number from input. */
static inline uint32_t line_or_zero(int64_t line)
{
	return line > 0 && line < INT32_MAX ? (uint32_t)line : 0;
}

/* `name` and `file` are strings. The file stands in for the module, so that functions with one name in
 * different files stay apart. */
static inline uint32_t script_frame(struct builder *builder, uint32_t name, uint32_t file, uint32_t line)
{
	uint32_t module = builder_module(builder, profile_str(builder->profile, file), STR(""));
	uint32_t function = builder_function(
		builder, (struct function){.name = name, .module = module, .file = file, .line = line});
	return builder_frame(builder, (struct frame){.function = function, .file = file, .line = line});
}
