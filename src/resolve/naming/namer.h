/* Gives sites their frames, and stacks of sites their place in the profile. */
#pragma once

#include "resolve/modules/modules.h"
#include "resolve/naming/frames.h"

/* A run of the profile's frames, within modules.frames. */
struct frame_run {
	uint32_t first, count;
};

/* What a site in generated code was called last. */
struct jit_name {
	const struct symbol_frame *answer;
	struct frame_run frames;
	uint32_t unnamed_frame; /* 0 unless the site was ever without a name */
};

struct namer {
	struct builder *builder;
	struct modules *modules;

	struct map marker_sites; /* by frame */
	struct map jit_names_by_site;
	VEC(struct jit_name) jit_names;
	id_vec stack_of; /* the profile's stack for each stack of sites, or NO_ID */
	id_vec scratch;
};

void namer_init(struct namer *namer, struct builder *builder, struct modules *modules);
void namer_deinit(struct namer *namer);

/* A site that stands for a frame which the profile has already. */
uint32_t namer_marker_site(struct namer *namer, uint32_t frame);

/* Names all the new sites, each module on a thread. */
void namer_name_sites(struct namer *namer);
/* Only those of one module, at a cost that does not grow with the number of others. */
void namer_name_module(struct namer *namer, uint32_t module);
/* Appends a named site's frames. Generated code comes and goes, so its name depends on the time. */
void namer_add_frames(struct namer *namer, uint32_t site, int64_t time, id_vec *frames);
/* The profile's stack for a stack of named sites. */
uint32_t namer_stack(struct namer *namer, const struct stacks *site_stacks, uint32_t stack, int64_t time);
