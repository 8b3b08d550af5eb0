#include "resolve/naming/frames.h"

#include <inttypes.h>

#include "base/strbuf.h"

static uint32_t intern(struct builder *builder, const char *text)
{
	return *text ? builder_string(builder, str_from(text)) : 0;
}

static uint32_t unnamed_function(struct builder *builder, struct frame_origin origin,
				 const struct symbol_query *answer)
{
	SCOPED(strbuf_deinit) struct strbuf name = {0};
	if (origin.module && origin.kind != FRAME_JIT) {
		bool merges = answer->function_start && !origin.by_address;
		strbuf_printf(&name, "%s+0x%" PRIx64, profile_module_name(builder->profile, origin.module),
			      merges ? answer->function_start : answer->address);
	} else {
		strbuf_add(&name, origin.kind == FRAME_JIT ? STR("[jit") : STR("[unknown"));
		if (origin.by_address)
			strbuf_printf(&name, " 0x%" PRIx64, answer->address);
		strbuf_add_char(&name, ']');
	}
	return builder_function(builder, (struct function){.name = builder_string(builder, strbuf_str(&name)),
							   .module = origin.module});
}

static void add_frame(struct builder *builder, struct frame_origin origin, struct frame frame, id_vec *frames)
{
	const struct profile *profile = builder->profile;
	frame.plumbing =
		origin.is_plumbing &&
		origin.is_plumbing(profile_str(profile, profile->functions.data[frame.function].name));
	vec_push(frames, builder_frame(builder, frame));
}

void frames_of_answer(struct builder *builder, struct frame_origin origin, const struct symbol_query *answer,
		      id_vec *frames)
{
	struct frame frame = {.address = answer->address, .kind = origin.kind};
	if (!answer->frame_count) {
		frame.function = unnamed_function(builder, origin, answer);
		add_frame(builder, origin, frame, frames);
	}
	for (size_t i = 0; i < answer->frame_count; i++) {
		const struct symbol_frame *symbol = &answer->frames[i];
		struct function function = {.name = intern(builder, symbol->name),
					    .linkage_name = intern(builder, symbol->linkage_name),
					    .module = origin.module,
					    .file = intern(builder, symbol->declared_file),
					    .line = symbol->declared_line,
					    .column = symbol->declared_column,
					    .is_local = symbol->is_local};
		frame.function = builder_function(builder, function);
		frame.file =
			symbol->file == symbol->declared_file ? function.file : intern(builder, symbol->file);
		frame.line = symbol->line;
		frame.inlined = i > 0;
		add_frame(builder, origin, frame, frames);
	}
}
