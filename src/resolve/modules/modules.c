#include "resolve/modules/modules.h"

#include "base/clock.h"
#include "resolve/modules/placement.h"
#include "unwind/sources/binary_rules.h"

static struct str copy_of(struct str text)
{
	char *copy = xcalloc(text.len + 1, 1);
	return (struct str){text.len ? memcpy(copy, text.ptr, text.len) : copy, text.len};
}

static uint32_t add(struct modules *modules, enum code_kind kind, enum frame_kind frame_kind, struct str path)
{
	struct code_module module = {
		.kind = kind, .frame_kind = frame_kind, .path = copy_of(path), .is_recent = true};
	if (!modules->unused.len)
		return (uint32_t)vec_push(&modules->all, module);
	modules->all.data[vec_last(&modules->unused)] = module;
	return vec_pop(&modules->unused);
}

static void open_sources(struct modules *modules, struct code_module *module, int32_t pid)
{
	const struct resolver_options *options = &modules->options;
	symbolizer_init(
		&module->symbolizer, options->symbol_sources,
		(struct code_origin){module->kind, options->paths, options->live, module->binary, pid});
	module->is_open = true;
	modules->open_count++;
}

void modules_init(struct modules *modules, const struct resolver_options *options)
{
	static const struct search_paths no_paths;
	*modules = (struct modules){.options = *options, .cpu = cpu_find(options->machine)};
	if (!options->paths)
		modules->options.paths = &no_paths;
	if (!options->symbol_sources)
		modules->options.symbol_sources = symbol_sources;
	add(modules, CODE_UNKNOWN, FRAME_USER, STR(""));
	add(modules, CODE_KERNEL, FRAME_KERNEL, STR("[kernel]"));
	open_sources(modules, &modules->all.data[LINUX_MODULE], KERNEL_PID);
}

static void drop(struct modules *modules, struct code_module *module)
{
	modules_close(modules, module);
	free((char *)module->path.ptr);
	free((char *)module->build_id.ptr);
	*module = (struct code_module){.is_retired = true};
}

void modules_deinit(struct modules *modules)
{
	vec_foreach (module, &modules->all)
		drop(modules, module);
	vec_deinit(&modules->unused);
	vec_deinit(&modules->all);
	table_deinit(&modules->by_identity);
	vec_deinit(&modules->sites);
	vec_deinit(&modules->frames);
	arena_deinit(&modules->arena);
}

static struct probe probe_identity(const struct modules *modules, struct str path, struct str build_id,
				   uint64_t inode)
{
	return table_probe(&modules->by_identity, hash_pair(hash_bytes(path) ^ inode, hash_bytes(build_id)));
}

static void index_again(struct modules *modules, uint32_t id)
{
	const struct code_module *module = &modules->all.data[id];
	struct probe probe = probe_identity(modules, module->path, module->build_id, module->inode);
	while (table_next(&modules->by_identity, &probe) != NO_ID)
		continue;
	table_insert(&modules->by_identity, &probe, id);
}

void modules_renew(struct modules *modules)
{
	modules->sites.len = modules->frames.len = modules->unused.len = 0;
	arena_deinit(&modules->arena);
	table_deinit(&modules->by_identity);
	for (uint32_t id = 0; id < modules->all.len; id++) {
		struct code_module *module = &modules->all.data[id];
		if (id > LINUX_MODULE && !module->is_recent) {
			drop(modules, module);
			vec_push(&modules->unused, id);
		}
		if (module->kind == CODE_FILE && !module->is_retired)
			index_again(modules, id);
		map_deinit(&module->sites);
		vec_deinit(&module->unnamed);
		module->is_recent = module->has_frames = false;
		module->in_profile = 0;
	}
}

void modules_close(struct modules *modules, struct code_module *module)
{
	modules->open_count -= module->is_open;
	module->is_open = false;
	for (size_t i = 0; i < ARRAY_LEN(module->flows); i++)
		flow_destroy(TAKE(module->flows[i]));
	generated_code_destroy(TAKE(module->generated));
	symbolizer_deinit(&module->symbolizer);
	binary_destroy(TAKE(module->binary));
	free(TAKE(module->runtime));
	map_deinit(&module->sites);
	vec_deinit(&module->unnamed);
	module->is_retired = true;
}

static struct binary *open_live(const struct modules *modules, const struct mapping_event *event)
{
	struct binary_request request = {.path = event->path,
					 .build_id = event->build_id,
					 .machine = modules->options.machine,
					 .pid = event->pid == KERNEL_PID ? 0 : event->pid,
					 .start = event->start,
					 .end = event->start + event->size,
					 .inode = event->inode};
	if (event->live_time)
		request.mapped_at = event->live_time + modules->options.clock_offset - monotonic_ns() +
				    clock_ns(CLOCK_REALTIME);
	return binary_create(modules->options.paths, &request);
}

static bool is_module_of(const struct code_module *module, const struct mapping_event *event)
{
	return !module->is_retired && str_equal(module->path, event->path) &&
	       str_equal(module->build_id, event->build_id) && module->device == event->device &&
	       module->inode == event->inode &&
	       (module->frame_kind == FRAME_KERNEL) == (event->pid == KERNEL_PID);
}

/* A file may be written over between two runs, and one that an earlier process took with it may be found
 * through this one. Gives the binary if it is not the one that the module has. */
static struct binary *reopen_live(const struct modules *modules, const struct code_module *module,
				  const struct mapping_event *event)
{
	const struct image *image = binary_image(module->binary);
	if (image && !image_has_changed(image))
		return NULL;
	AUTO(binary_destroy) struct binary *binary = open_live(modules, event);
	return image || binary_image(binary) ? TAKE(binary) : NULL;
}

uint32_t modules_file(struct modules *modules, const struct mapping_event *event)
{
	struct binary *binary = NULL;
	struct probe probe = probe_identity(modules, event->path, event->build_id, event->inode);
	for (uint32_t id; (id = table_next(&modules->by_identity, &probe)) != NO_ID;) {
		struct code_module *known = &modules->all.data[id];
		if (!is_module_of(known, event))
			continue;
		known->is_recent = true;
		if (!modules->options.live || !(binary = reopen_live(modules, known, event)))
			return id;
		known->is_retired = true;
	}

	uint32_t id =
		add(modules, CODE_FILE, event->pid == KERNEL_PID ? FRAME_KERNEL : FRAME_USER, event->path);
	struct code_module *module = &modules->all.data[id];
	module->build_id = copy_of(event->build_id);
	module->device = event->device;
	module->inode = event->inode;
	if (modules->options.live) {
		module->binary = binary ? binary : open_live(modules, event);
		open_sources(modules, module, 0);
	}
	return table_insert(&modules->by_identity, &probe, id);
}

uint32_t modules_add_jit(struct modules *modules, int32_t pid)
{
	AUTO(free) char *path = xasprintf("/tmp/perf-%d.map", pid);
	uint32_t id = add(modules, CODE_GENERATED, FRAME_JIT, str_from(path));
	open_sources(modules, &modules->all.data[id], pid);
	return id;
}

struct image *modules_image(struct modules *modules, uint32_t id)
{
	struct code_module *module = &modules->all.data[id];
	if (module->kind != CODE_FILE)
		return NULL;
	if (!module->binary) {
		struct binary_request request = {.path = module->path,
						 .build_id = module->build_id,
						 .machine = modules->options.machine};
		module->binary = binary_create(modules->options.paths, &request);
		/* No live samples wait, and the file that comes may have the rules to unwind with. */
		binary_download(module->binary, modules->options.progress);
		open_sources(modules, module, 0);
	}
	return binary_image(module->binary);
}

uint32_t modules_site(struct modules *modules, uint32_t id, uint64_t address)
{
	struct code_module *module = &modules->all.data[id];
	if (module->kind == CODE_UNKNOWN && !modules->options.addresses)
		address = 0;
	uint32_t *site = map_slot(&module->sites, address);
	if (*site == NO_ID) {
		*site = (uint32_t)vec_push(&modules->sites, (struct site){.address = address, .module = id});
		vec_push(&module->unnamed, *site);
	}
	return *site;
}

void modules_place(struct modules *modules, const struct address_space *space, struct mapping *mapping)
{
	if (!mapping->awaits_file)
		return;
	const struct image *image = modules_image(modules, mapping->module);
	if (image && !place_in_file(space, mapping, image))
		*mapping = (struct mapping){mapping->start, mapping->end, .module = UNKNOWN_MODULE};
	mapping->awaits_file = false;
}

uint32_t modules_site_in(struct modules *modules, const struct address_space *space, struct mapping *mapping,
			 uint64_t address)
{
	modules_place(modules, space, mapping);
	return modules_site(modules, mapping->module, address - mapping->bias);
}

static struct rule find_rule(struct modules *modules, const struct site *site)
{
	const struct code_module *module = &modules->all.data[site->module];
	if (module->kind != CODE_FILE)
		return (struct rule){.kind = RULE_NONE};
	const struct image *image = binary_image(module->binary);
	const struct cpu *cpu = image ? cpu_find(image->machine) : NULL;
	if (!cpu || (cpu != modules->cpu && cpu != modules->cpu->narrow))
		return (struct rule){.kind = RULE_MISSING_FILE};
	struct rule rule = binary_rule(cpu, module->binary, site->address, &modules->arena);
	return rule.kind == RULE_NONE && image->is_debug_only ? (struct rule){.kind = RULE_MISSING_FILE}
							      : rule;
}

struct code modules_code(struct modules *modules, uint32_t site)
{
	struct site *known = &modules->sites.data[site];
	if (known->rule.kind == RULE_UNKNOWN)
		known->rule = find_rule(modules, known);
	struct code code = {site, known->rule};
	if (code.rule.is_trampoline)
		code.site = modules_site(modules, known->module, known->address + 1);
	return code;
}
