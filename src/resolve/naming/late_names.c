#include "resolve/naming/late_names.h"

#include "profile/building/restack.h"

typedef VEC(struct site) site_vec;

/* Puts the sites of each module that gains debug information back among the unnamed. */
static void download(struct modules *modules)
{
	vec_foreach (module, &modules->all) {
		bool had_file = module->binary && binary_image(module->binary);
		if (!module->in_profile || !module->binary ||
		    !binary_download(module->binary, modules->options.progress))
			continue;
		vec_foreach (entry, &module->sites.entries) {
			struct site *site = &modules->sites.data[entry->value];
			if (!had_file)
				site->address =
					image_offset_address(binary_image(module->binary), site->address);
			vec_push(&module->unnamed, entry->value);
		}
	}
}

static void rename_downloaded(struct namer *namer, struct frame_swaps *swaps)
{
	struct modules *modules = namer->modules;
	download(modules);
	AUTO_VEC site_vec before = {0};
	vec_append(&before, modules->sites.data, modules->sites.len);
	namer_name_sites(namer);
	for (size_t id = 0; id < before.len; id++) {
		const struct site *old = &before.data[id], *now = &modules->sites.data[id];
		if (old->first_frame == now->first_frame)
			continue;
		/* The site's outermost frame gives way to all the new ones, and its others are dropped. */
		const uint32_t *frames = modules->frames.data;
		for (uint32_t i = 0; i < old->frame_count; i++)
			frame_swaps_add(swaps, frames[old->first_frame + i], frames + now->first_frame,
					i ? 0 : now->frame_count);
	}
}

static void rename_generated(struct namer *namer, struct frame_swaps *swaps)
{
	const struct modules *modules = namer->modules;
	AUTO_VEC id_vec named = {0};
	vec_foreach (entry, &namer->jit_names_by_site.entries) {
		uint32_t unnamed = namer->jit_names.data[entry->value].unnamed_frame;
		if (!unnamed || !modules->all.data[modules->sites.data[entry->key].module].is_open)
			continue;
		named.len = 0;
		namer_add_frames(namer, (uint32_t)entry->key, NO_TIME, &named);
		if (named.data[0] != unnamed)
			frame_swaps_add(swaps, unnamed, named.data, named.len);
	}
}

void add_late_names(struct namer *namer, bool may_download)
{
	SCOPED(frame_swaps_deinit) struct frame_swaps swaps = {0};
	if (may_download)
		rename_downloaded(namer, &swaps);
	rename_generated(namer, &swaps);
	if (!swaps.lists.len)
		return;
	AUTO_VEC id_vec new_stacks = {0};
	restack(namer->builder, &swaps, &new_stacks);
	for (uint32_t id = 0; id < new_stacks.len; id++)
		if (new_stacks.data[id] != id)
			vec_push(&namer->builder->profile->stack_moves,
				 (struct stack_move){id, new_stacks.data[id]});
}
