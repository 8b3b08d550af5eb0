#include "resolve/naming/namer.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "base/strbuf.h"

enum { FEW_SITES = 64 };

/* The new sites of one module. */
struct batch {
	struct code_module *module;
	struct symbol_query *queries;
	atomic_bool is_answered;
};

struct batches {
	struct namer *namer;
	VEC(struct batch) all;
	pthread_mutex_t profile_lock;
	size_t taken; /* in order, so that no id depends on which thread was quicker */
};

void namer_init(struct namer *namer, struct builder *builder, struct modules *modules)
{
	*namer = (struct namer){.builder = builder, .modules = modules};
	vec_push(&namer->stack_of, EMPTY_STACK);
}

void namer_deinit(struct namer *namer)
{
	map_deinit(&namer->marker_sites);
	map_deinit(&namer->jit_names_by_site);
	vec_deinit(&namer->jit_names);
	vec_deinit(&namer->stack_of);
	vec_deinit(&namer->scratch);
}

uint32_t namer_marker_site(struct namer *namer, uint32_t frame)
{
	uint32_t *id = map_slot(&namer->marker_sites, frame);
	if (*id == NO_ID) {
		struct site site = {.first_frame = (uint32_t)vec_push(&namer->modules->frames, frame),
				    .frame_count = 1};
		*id = (uint32_t)vec_push(&namer->modules->sites, site);
	}
	return *id;
}

static uint32_t enter_module(struct builder *builder, struct str path, struct str build_id)
{
	SCOPED(strbuf_deinit) struct strbuf hex = {0};
	strbuf_add_hex(&hex, build_id);
	str_strip_suffix(&path, STR(" (deleted)"));
	return builder_module(builder, path, strbuf_str(&hex));
}

/* How the frames of an answer are made. It enters their module in the profile. */
static struct frame_origin origin_of(struct namer *namer, struct code_module *module,
				     const struct symbol_query *answer)
{
	module->has_frames = true;
	bool by_address = namer->modules->options.addresses;
	if (answer->module.len)
		return (struct frame_origin){
			enter_module(namer->builder, answer->module, answer->module_build_id),
			module->frame_kind, by_address && !answer->function_start, NULL};
	if (!module->in_profile && module->kind != CODE_UNKNOWN) {
		const struct image *image = module->binary ? binary_image(module->binary) : NULL;
		module->in_profile =
			enter_module(namer->builder, module->path,
				     image && image->build_id.len ? image->build_id : module->build_id);
	}
	return (struct frame_origin){module->in_profile, module->frame_kind, by_address, module->is_plumbing};
}

/* `state` is what the module's sources say of it. */
static struct frame_run take_answer(struct namer *namer, struct code_module *module, enum module_state state,
				    const struct symbol_query *answer)
{
	id_vec *frames = &namer->modules->frames;
	uint32_t first = (uint32_t)frames->len;
	struct frame_origin origin = origin_of(namer, module, answer);
	frames_of_answer(namer->builder, origin, answer, frames);
	enum module_state *known = &namer->builder->profile->modules.data[origin.module].state;
	/* One part of the kernel may have names although the rest has none. */
	if ((state == MODULE_UNEXAMINED && module->is_open) ||
	    (state == MODULE_MISSING && answer->frame_count))
		state = answer->frame_count || *known == MODULE_SYMBOLS ? MODULE_SYMBOLS : MODULE_STRIPPED;
	if (state != MODULE_UNEXAMINED)
		*known = state;
	return (struct frame_run){first, (uint32_t)frames->len - first};
}

static void take_answers(struct namer *namer, const struct batch *batch)
{
	struct code_module *module = batch->module;
	enum module_state state = symbolizer_module_state(&module->symbolizer);
	for (size_t i = 0; i < module->unnamed.len; i++) {
		struct frame_run frames = take_answer(namer, module, state, &batch->queries[i]);
		struct site *site = &namer->modules->sites.data[module->unnamed.data[i]];
		site->first_frame = frames.first;
		site->frame_count = frames.count;
	}
	module->unnamed.len = 0;
}

static void take_answered(struct batches *batches)
{
	while (batches->taken < batches->all.len && batches->all.data[batches->taken].is_answered) {
		struct batch *batch = &batches->all.data[batches->taken++];
		take_answers(batches->namer, batch);
		free(batch->queries);
	}
}

/* Entering answers takes nearly as long as finding them, so one thread does that while others search. */
static void look_up(void *context, size_t index)
{
	struct batches *batches = context;
	struct batch *batch = &batches->all.data[index];
	symbolizer_lookup(&batch->module->symbolizer, batch->queries, batch->module->unnamed.len);
	batch->is_answered = true;
	if (pthread_mutex_trylock(&batches->profile_lock) != 0)
		return;
	take_answered(batches);
	pthread_mutex_unlock(&batches->profile_lock);
}

static int largest_first(const void *a, const void *b, void *context)
{
	(void)context;
	const struct code_module *left = ((const struct batch *)a)->module,
				 *right = ((const struct batch *)b)->module;
	int order = COMPARE(right->unnamed.len, left->unnamed.len);
	return order ? order : COMPARE(left, right);
}

static struct batch batch_of(const struct modules *modules, struct code_module *module)
{
	struct batch batch = {module, xcalloc(module->unnamed.len, sizeof *batch.queries), false};
	for (size_t i = 0; i < module->unnamed.len; i++)
		batch.queries[i].address = modules->sites.data[module->unnamed.data[i]].address;
	return batch;
}

static void name_modules(struct namer *namer, size_t first, size_t end)
{
	struct modules *modules = namer->modules;
	struct batches batches = {namer, .profile_lock = PTHREAD_MUTEX_INITIALIZER};
	for (size_t id = first; id < end; id++) {
		struct code_module *module = &modules->all.data[id];
		if (module->kind == CODE_GENERATED) {
			module->unnamed.len = 0;
			symbolizer_refresh(&module->symbolizer);
		} else if (module->unnamed.len) {
			vec_push(&batches.all, batch_of(modules, module));
		}
	}
	vec_sort(&batches.all, largest_first, NULL);
	/* A long recording names a few sites at a time, in files that it has read already. */
	bool is_worth_threads = false;
	for (size_t i = 1; i < batches.all.len; i++)
		is_worth_threads |= !batches.all.data[i].module->has_frames ||
				    batches.all.data[i].module->unnamed.len > FEW_SITES;
	if (is_worth_threads)
		parallel_for(batches.all.len, look_up, &batches);
	for (size_t i = 0; !is_worth_threads && i < batches.all.len; i++)
		look_up(&batches, i);
	take_answered(&batches);
	vec_deinit(&batches.all);
}

void namer_name_sites(struct namer *namer)
{
	name_modules(namer, 0, namer->modules->all.len);
}

void namer_name_module(struct namer *namer, uint32_t module)
{
	name_modules(namer, module, (size_t)module + 1);
}

/* Once its module is closed, a site keeps the name that it had last. */
static struct frame_run jit_frames(struct namer *namer, uint32_t site_id, int64_t time)
{
	const struct site *site = &namer->modules->sites.data[site_id];
	struct code_module *module = &namer->modules->all.data[site->module];
	struct symbol_query query = {.address = site->address, .time = time};
	symbolizer_lookup(&module->symbolizer, &query, 1);
	uint32_t *index = map_slot(&namer->jit_names_by_site, site_id);
	if (*index == NO_ID)
		*index = (uint32_t)vec_push(&namer->jit_names, (struct jit_name){0});
	struct jit_name *name = &namer->jit_names.data[*index];
	if (!name->frames.count || (name->answer != query.frames && module->is_open)) {
		name->answer = query.frames;
		name->frames =
			take_answer(namer, module, symbolizer_module_state(&module->symbolizer), &query);
		if (!query.frame_count)
			name->unnamed_frame = namer->modules->frames.data[name->frames.first];
	}
	return name->frames;
}

static struct frame_run site_frames(struct namer *namer, uint32_t site_id, int64_t time)
{
	const struct site *site = &namer->modules->sites.data[site_id];
	return site->frame_count ? (struct frame_run){site->first_frame, site->frame_count}
				 : jit_frames(namer, site_id, time);
}

void namer_add_frames(struct namer *namer, uint32_t site, int64_t time, id_vec *frames)
{
	struct frame_run run = site_frames(namer, site, time);
	vec_append(frames, namer->modules->frames.data + run.first, run.count);
}

uint32_t namer_stack(struct namer *namer, const struct stacks *site_stacks, uint32_t stack, int64_t time)
{
	if (namer->stack_of.len < site_stacks->len)
		vec_resize(&namer->stack_of, site_stacks->len, 0xff);
	namer->scratch.len = 0;
	for (; namer->stack_of.data[stack] == NO_ID; stack = site_stacks->data[stack].parent)
		vec_push(&namer->scratch, stack);

	uint32_t result = namer->stack_of.data[stack];
	for (bool is_timeless = true; namer->scratch.len;) {
		stack = vec_pop(&namer->scratch);
		uint32_t site = site_stacks->data[stack].frame;
		struct frame_run run = site_frames(namer, site, time);
		for (uint32_t i = 0; i < run.count; i++)
			result = builder_stack(namer->builder, result,
					       namer->modules->frames.data[run.first + i]);
		is_timeless &= namer->modules->sites.data[site].frame_count != 0;
		if (is_timeless)
			namer->stack_of.data[stack] = result;
	}
	return result;
}
