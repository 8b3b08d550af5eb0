#include "resolve/naming/rename.h"

#include "binary/binary.h"
#include "profile/building/restack.h"
#include "resolve/modules/module_warnings.h"
#include "resolve/naming/frames.h"

struct renamer {
	struct builder *builder;
	const struct search_paths *paths;
	struct progress progress;
	bool by_address;
	struct frame_swaps swaps;
};

static struct binary *open_module(const struct renamer *renamer, const struct module *module)
{
	struct binary *binary = binary_for_module(renamer->paths, renamer->builder->profile, module);
	binary_download(binary, renamer->progress);
	return binary;
}

static void swap_frames(struct renamer *renamer, uint32_t module, struct binary *binary)
{
	const struct profile *profile = renamer->builder->profile;
	bool has_offsets = profile->modules.data[module].state == MODULE_MISSING;
	AUTO_VEC id_vec old = {0};
	AUTO_VEC VEC(struct symbol_query) queries = {0};
	vec_foreach (frame, &profile->frames) {
		if (profile->functions.data[frame->function].module != module || frame->kind != FRAME_USER ||
		    frame->inlined || !frame->address)
			continue;
		uint64_t address = has_offsets ? image_offset_address(binary_image(binary), frame->address)
					       : frame->address;
		vec_push(&old, (uint32_t)(frame - profile->frames.data));
		vec_push(&queries, (struct symbol_query){.address = address});
	}
	SCOPED(symbolizer_deinit) struct symbolizer symbolizer;
	symbolizer_init_for_binary(&symbolizer, binary);
	symbolizer_lookup(&symbolizer, queries.data, queries.len);
	AUTO_VEC id_vec named = {0};
	struct frame_origin origin = {module, FRAME_USER, renamer->by_address, NULL};
	for (size_t i = 0; i < old.len; i++) {
		if (!queries.data[i].frame_count && !has_offsets)
			continue;
		named.len = 0;
		frames_of_answer(renamer->builder, origin, &queries.data[i], &named);
		frame_swaps_add(&renamer->swaps, old.data[i], named.data, named.len);
	}
}

static void rename_module(struct renamer *renamer, uint32_t id)
{
	struct module *module = &renamer->builder->profile->modules.data[id];
	/* Without a build id, nothing shows that a file is the one whose addresses were recorded. */
	if (module->state < MODULE_SYMBOLS || !module->build_id)
		return;
	AUTO(binary_destroy) struct binary *binary = open_module(renamer, module);
	enum module_state state = binary_state(binary);
	if (state < module->state && state != MODULE_MISSING) {
		swap_frames(renamer, id, binary);
		module->state = state;
	}
	vec_foreach (warning, &binary_warnings(binary)->items)
		builder_warn(renamer->builder, "%s", warning->ptr);
}

/* The recorder's warning about missing files is untrue once all of them have turned up. */
static void withdraw_warning(struct profile *profile)
{
	vec_foreach (module, &profile->modules)
		if (module->state == MODULE_MISSING && profile_string(profile, module->path)[0] == '/')
			return;
	size_t kept = 0;
	vec_foreach (warning, &profile->warnings)
		if (!str_starts_with(profile_str(profile, *warning), STR(MISSING_FILES_WARNING)))
			profile->warnings.data[kept++] = *warning;
	profile->warnings.len = kept;
}

void rename_frames(struct builder *builder, const struct search_paths *paths, struct progress progress,
		   bool by_address)
{
	if (!paths->sysroot && !paths->debug_dirs.len)
		return;
	struct renamer renamer = {builder, paths, progress, by_address, {.lists = {0}}};
	for (uint32_t id = 1; id < builder->profile->modules.len; id++)
		rename_module(&renamer, id);
	AUTO_VEC id_vec new_stacks = {0};
	if (renamer.swaps.lists.len) {
		restack(builder, &renamer.swaps, &new_stacks);
		withdraw_warning(builder->profile);
	}
	frame_swaps_deinit(&renamer.swaps);
}
