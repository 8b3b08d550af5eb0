#include "resolve/naming/namer.h"

#include "base/parallel.h"

/* The new sites of one module. */
struct batch {
	struct code_module *module;
	struct symbol_query *queries;
};

struct batches {
	struct kernel_symbols *kernel;
	VEC(struct batch) all;
};

void namer_init(struct namer *namer, struct builder *builder, struct modules *modules)
{
	*namer = (struct namer){
		.builder = builder, .modules = modules, .kernel_request.live = modules->options.live};
	vec_push(&namer->stack_of, EMPTY_STACK);
}

void namer_deinit(struct namer *namer)
{
	address_space_deinit(&namer->kernel_parts);
	kernel_symbols_destroy(namer->kernel);
	map_deinit(&namer->marker_sites);
	map_deinit(&namer->jit_names_by_site);
	vec_deinit(&namer->jit_names);
	vec_deinit(&namer->stack_of);
	vec_deinit(&namer->scratch);
}

void namer_map_linux(struct namer *namer, const struct mapping_event *event)
{
	struct modules *modules = namer->modules;
	uint32_t id = modules_add_linux_part(modules, event);
	struct code_module *part = &modules->all.data[id], *whole = &modules->all.data[LINUX_MODULE];
	/* perf calls the kernel itself "[kernel.kallsyms]_text", and gives that symbol's address as the
	 * offset. */
	struct str anchor = part->path;
	if (str_strip_prefix(&anchor, whole->path)) {
		part->path = whole->path;
		namer->kernel_request.build_id = whole->build_id = part->build_id;
		namer->kernel_request.anchor = anchor;
		namer->kernel_request.anchor_address = event->offset;
	}
	uint64_t end = event->start + event->size;
	address_space_add(&namer->kernel_parts, (struct mapping){.start = event->start,
								 .end = end < event->start ? UINT64_MAX : end,
								 .bias = event->start,
								 .module = id,
								 .is_open_ended = !event->size});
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

/* How a module's frames are made. The first call enters the module in the profile. */
static struct frame_origin namer_origin(struct namer *namer, struct code_module *module)
{
	if (!module->in_profile && module->kind != CODE_UNKNOWN) {
		const struct image *image = module->binary ? binary_image(module->binary) : NULL;
		SCOPED(strbuf_deinit) struct strbuf build_id = {0};
		strbuf_add_hex(&build_id, image && image->build_id.len ? image->build_id : module->build_id);
		struct str path = module->path;
		str_strip_suffix(&path, STR(" (deleted)"));
		module->in_profile = builder_module(namer->builder, path, strbuf_str(&build_id));
	}
	return (struct frame_origin){module->in_profile, module->frame_kind,
				     namer->modules->options.addresses};
}

static void seek_kernel(struct namer *namer)
{
	struct modules *modules = namer->modules;
	namer->has_sought_kernel = true;
	if (modules->options.live) {
		SCOPED(strbuf_deinit) struct strbuf id = {0};
		kernel_running_build_id(&id);
		modules->all.data[LINUX_MODULE].build_id =
			(struct str){arena_copy(&modules->arena, strbuf_str(&id)), id.len};
	}
	builder_warn_error(
		namer->builder,
		kernel_symbols_create(modules->options.paths, &namer->kernel_request, &namer->kernel),
		"kernel frames have no names");
}

static void add_linux_frames(struct namer *namer, struct symbol_query *answer, id_vec *frames)
{
	struct code_module *modules = namer->modules->all.data;
	const struct mapping *part =
		answer->frame_count ? NULL : address_space_find(&namer->kernel_parts, answer->address);
	struct frame_origin origin = namer_origin(namer, &modules[part ? part->module : LINUX_MODULE]);
	const char *loaded = answer->frame_count ? kernel_symbols_module(namer->kernel, answer->address) : "";
	if (*loaded)
		origin.module = builder_module(namer->builder, str_from(loaded), STR(""));
	if (part) {
		origin.by_address = false;
		answer->function_start = answer->address - part->bias;
	}
	frames_of_answer(namer->builder, origin, answer, frames);
	namer->builder->profile->modules.data[origin.module].state =
		namer->kernel ? MODULE_SYMBOLS : MODULE_MISSING;
}

static void look_up(void *context, size_t index)
{
	const struct batches *batches = context;
	const struct batch *batch = &batches->all.data[index];
	const struct code_module *module = batch->module;
	if (module->binary)
		binary_lookup(module->binary, batch->queries, module->unnamed.len);
	else if (module->kind == CODE_LINUX && batches->kernel)
		kernel_symbols_lookup(batches->kernel, batch->queries, module->unnamed.len);
}

static void take_answers(struct namer *namer, const struct batch *batch)
{
	struct modules *modules = namer->modules;
	struct code_module *module = batch->module;
	struct frame_origin origin = namer_origin(namer, module);
	for (size_t i = 0; i < module->unnamed.len; i++) {
		struct site *site = &modules->sites.data[module->unnamed.data[i]];
		site->first_frame = (uint32_t)modules->frames.len;
		if (module->kind == CODE_LINUX)
			add_linux_frames(namer, &batch->queries[i], &modules->frames);
		else
			frames_of_answer(namer->builder, origin, &batch->queries[i], &modules->frames);
		site->frame_count = (uint32_t)modules->frames.len - site->first_frame;
	}
	module->unnamed.len = 0;
	if (module->binary)
		namer->builder->profile->modules.data[origin.module].state = binary_state(module->binary);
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
	struct batch batch = {module, xcalloc(module->unnamed.len, sizeof *batch.queries)};
	for (size_t i = 0; i < module->unnamed.len; i++)
		batch.queries[i].address = modules->sites.data[module->unnamed.data[i]].address;
	return batch;
}

static void name_modules(struct namer *namer, size_t first, size_t end)
{
	struct modules *modules = namer->modules;
	if (modules->all.data[LINUX_MODULE].unnamed.len && !namer->has_sought_kernel)
		seek_kernel(namer);
	struct batches batches = {.kernel = namer->kernel};
	for (size_t id = first; id < end; id++) {
		struct code_module *module = &modules->all.data[id];
		if (module->jit) {
			module->unnamed.len = 0;
			jit_symbols_refresh(module->jit);
		} else if (module->unnamed.len) {
			vec_push(&batches.all, batch_of(modules, module));
		}
	}
	vec_sort(&batches.all, largest_first, NULL);
	parallel_for(batches.all.len, look_up, &batches);
	vec_foreach (batch, &batches.all) {
		take_answers(namer, batch);
		free(batch->queries);
	}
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

static uint32_t jit_frame(struct namer *namer, uint32_t site_id, int64_t time)
{
	const struct site *site = &namer->modules->sites.data[site_id];
	struct code_module *module = &namer->modules->all.data[site->module];
	const struct symbol_frame *symbol = jit_symbols_lookup(module->jit, site->address, time);
	uint32_t *index = map_slot(&namer->jit_names_by_site, site_id);
	if (*index == NO_ID)
		*index = (uint32_t)vec_push(&namer->jit_names, (struct jit_name){0});
	struct jit_name *name = &namer->jit_names.data[*index];
	if (!name->frame || name->symbol != symbol) {
		AUTO_VEC id_vec frames = {0};
		struct symbol_query answer = {
			.address = site->address, .frames = symbol, .frame_count = symbol != NULL};
		frames_of_answer(namer->builder, namer_origin(namer, module), &answer, &frames);
		*name = (struct jit_name){symbol, frames.data[0],
					  symbol ? name->unnamed_frame : frames.data[0]};
		enum module_state *state = &namer->builder->profile->modules.data[module->in_profile].state;
		*state = symbol || *state == MODULE_SYMBOLS ? MODULE_SYMBOLS : MODULE_STRIPPED;
	}
	return name->frame;
}

void namer_add_frames(struct namer *namer, uint32_t site, int64_t time, id_vec *frames)
{
	const struct site *named = &namer->modules->sites.data[site];
	if (named->frame_count)
		vec_append(frames, namer->modules->frames.data + named->first_frame, named->frame_count);
	else
		vec_push(frames, jit_frame(namer, site, time));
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
		uint32_t site_id = site_stacks->data[stack].frame;
		const struct site *site = &namer->modules->sites.data[site_id];
		for (uint32_t i = 0; i < site->frame_count; i++)
			result = builder_stack(namer->builder, result,
					       namer->modules->frames.data[site->first_frame + i]);
		if (!site->frame_count) {
			result = builder_stack(namer->builder, result, jit_frame(namer, site_id, time));
			is_timeless = false;
		}
		if (is_timeless)
			namer->stack_of.data[stack] = result;
	}
	return result;
}
