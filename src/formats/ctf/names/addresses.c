#include "formats/ctf/names/addresses.h"

#include <inttypes.h>

#include "binary/elf/image.h"
#include "binary/names/demangle.h"
#include "formats/ctf/names/labels.h"
#include "formats/ctf/names/symbol_files.h"
#include "formats/import.h"
#include "resolve/resolver.h"

/* The resolver sees one made-up process, into which each object is mapped in its turn. */
#define NAMING_PID 0

/* An address that the trace has, within one object. */
struct site {
	uint64_t address;
	uint32_t label;
	uint32_t object; /* NO_ID while none is known */
};

struct object {
	uint64_t base, size;
	struct str path, build_id;
	id_vec sites;
	bool unloaded;
};

struct process {
	struct map sites; /* by address */
	id_vec objects;	  /* those loaded now */
	id_vec homeless;  /* sites without an object */
};

struct addresses {
	struct ctf_reader *reader;
	VEC(struct symbol_file) files;
	VEC(struct site) sites;
	VEC(struct object) objects;
	VEC(struct process) processes;
	struct map process_index;
	struct arena texts;
	struct resolver *resolver;
};

struct addresses *addresses_create(struct ctf_reader *reader)
{
	struct addresses *addresses = xcalloc(1, sizeof *addresses);
	addresses->reader = reader;
	return addresses;
}

void addresses_destroy(struct addresses *addresses)
{
	vec_foreach (file, &addresses->files)
		symbol_file_deinit(file);
	vec_foreach (object, &addresses->objects)
		vec_deinit(&object->sites);
	vec_foreach (process, &addresses->processes) {
		map_deinit(&process->sites);
		vec_deinit(&process->objects);
		vec_deinit(&process->homeless);
	}
	vec_deinit(&addresses->files);
	vec_deinit(&addresses->sites);
	vec_deinit(&addresses->objects);
	vec_deinit(&addresses->processes);
	map_deinit(&addresses->process_index);
	arena_deinit(&addresses->texts);
	resolver_destroy(addresses->resolver);
	free(addresses);
}

struct error *addresses_read_symbol_files(struct addresses *addresses)
{
	vec_foreach (path, &addresses->reader->options->symbol_files) {
		vec_push(&addresses->files, (struct symbol_file){0});
		TRY(symbol_file_init(&vec_last(&addresses->files), *path));
	}
	return NULL;
}

static struct process *find_process(struct addresses *addresses, int64_t pid)
{
	uint32_t *index = map_slot(&addresses->process_index, (uint64_t)pid);
	if (*index == NO_ID)
		*index = (uint32_t)vec_push(&addresses->processes, (struct process){0});
	return &addresses->processes.data[*index];
}

static struct object *object_at(const struct addresses *addresses, const struct process *process,
				uint64_t address)
{
	vec_foreach (id, &process->objects) {
		struct object *object = &addresses->objects.data[*id];
		if (address - object->base < object->size)
			return object;
	}
	return NULL;
}

static void house_site(struct addresses *addresses, struct process *process, uint32_t site)
{
	struct object *object = object_at(addresses, process, addresses->sites.data[site].address);
	if (object)
		addresses->sites.data[site].object = (uint32_t)(object - addresses->objects.data);
	vec_push(object ? &object->sites : &process->homeless, site);
}

static void unload_range(struct addresses *addresses, struct process *process, uint64_t base, uint64_t size)
{
	for (size_t i = process->objects.len; i-- > 0;) {
		struct object *object = &addresses->objects.data[process->objects.data[i]];
		object->unloaded = object->base - base < size || base - object->base < object->size;
		if (object->unloaded)
			process->objects.data[i] = vec_pop(&process->objects);
	}
}

static struct str keep_text(struct addresses *addresses, struct str text)
{
	return (struct str){arena_copy(&addresses->texts, text), text.len};
}

void addresses_load(struct addresses *addresses, int64_t pid, uint64_t base, uint64_t size, struct str path)
{
	struct process *process = find_process(addresses, pid);
	/* Two providers announce the same library, one of them perhaps by a path through a link. */
	const struct object *known = object_at(addresses, process, base);
	if (!size || (known && known->base == base && known->size == size && str_equal(known->path, path)))
		return;
	unload_range(addresses, process, base, size);
	struct object object = {.base = base, .size = size, .path = keep_text(addresses, path)};
	uint32_t id = (uint32_t)vec_push(&addresses->objects, object);
	vec_push(&process->objects, id);
	AUTO_VEC id_vec waiting = process->homeless;
	process->homeless = (id_vec){0};
	vec_foreach (site, &waiting)
		house_site(addresses, process, *site);
}

void addresses_set_build_id(struct addresses *addresses, int64_t pid, uint64_t base, struct str build_id)
{
	struct object *object = object_at(addresses, find_process(addresses, pid), base);
	if (object)
		object->build_id = keep_text(addresses, build_id);
}

void addresses_unload(struct addresses *addresses, int64_t pid, uint64_t base)
{
	unload_range(addresses, find_process(addresses, pid), base, 1);
}

uint32_t addresses_label(struct addresses *addresses, int64_t pid, uint64_t address)
{
	struct process *process = find_process(addresses, pid);
	uint32_t *id = map_slot(&process->sites, address);
	uint32_t object = *id == NO_ID ? NO_ID : addresses->sites.data[*id].object;
	if (*id == NO_ID || (object != NO_ID && addresses->objects.data[object].unloaded)) {
		struct site site = {address, ctf_late_label(addresses->reader), NO_ID};
		*id = (uint32_t)vec_push(&addresses->sites, site);
		house_site(addresses, process, *id);
	}
	return addresses->sites.data[*id].label;
}

static void name_from_listing(struct addresses *addresses, const struct site *site,
			      const struct symbol_file *file, const struct listed_symbol *symbol,
			      uint32_t module)
{
	struct builder *builder = addresses->reader->builder;
	struct str name = symbol_base_name(file->names.items.data[symbol->name]);
	struct function function = {.name = builder_string(builder, name), .module = module};
	SCOPED(strbuf_deinit) struct strbuf demangled = {0};
	if (demangle(name, &demangled)) {
		function.linkage_name = function.name;
		function.name = builder_string(builder, strbuf_str(&demangled));
	}
	struct frame frame = {.address = symbol->address, .function = builder_function(builder, function)};
	ctf_name_late_label(addresses->reader, site->label, builder_frame(builder, frame));
}

static void name_from_mapping(struct addresses *addresses, const struct site *site)
{
	AUTO_VEC id_vec frames = {0};
	resolver_lookup(addresses->resolver, NAMING_PID, site->address, &frames);
	ctf_name_late_label(addresses->reader, site->label, frames.data[0]);
}

/* A listing does not say what it is of. It is taken for an object if a function starts at each site. */
static bool name_object_from_listing(struct addresses *addresses, const struct object *object,
				     const struct symbol_file *file, uint64_t bias)
{
	vec_foreach (id, &object->sites) {
		uint64_t address = addresses->sites.data[*id].address - bias;
		const struct listed_symbol *symbol = symbol_file_find(file, address);
		if (!symbol || symbol->address != address)
			return false;
	}
	SCOPED(strbuf_deinit) struct strbuf build_id = {0};
	strbuf_add_hex(&build_id, object->build_id);
	uint32_t module = builder_module(addresses->reader->builder, object->path, strbuf_str(&build_id));
	vec_foreach (id, &object->sites) {
		const struct site *site = &addresses->sites.data[*id];
		name_from_listing(addresses, site, file, symbol_file_find(file, site->address - bias),
				  module);
	}
	return true;
}

static bool is_binary_of(const struct symbol_file *file, const struct object *object)
{
	if (object->build_id.len)
		return str_equal(file->image->build_id, object->build_id);
	return str_equal(str_basename(str_from(file->path)), str_basename(object->path));
}

static void map_binary(struct addresses *addresses, struct mapping_event mapping)
{
	mapping.pid = NAMING_PID;
	resolver_exec(addresses->resolver, NAMING_PID);
	resolver_map(addresses->resolver, &mapping);
}

static void name_object(struct addresses *addresses, const struct object *object)
{
	AUTO(free) char *given = NULL;
	vec_foreach (file, &addresses->files) {
		if (file->image && !given && is_binary_of(file, object))
			given = realpath(file->path, NULL);
		if (!file->image && (name_object_from_listing(addresses, object, file, object->base) ||
				     name_object_from_listing(addresses, object, file, 0)))
			return;
	}
	map_binary(addresses, (struct mapping_event){.placement = PLACED_AT_BASE,
						     .start = object->base,
						     .size = object->size,
						     .path = given ? str_from(given) : object->path,
						     .build_id = object->build_id});
	vec_foreach (id, &object->sites)
		name_from_mapping(addresses, &addresses->sites.data[*id]);
}

/* Without load events, only a file that was loaded at its own addresses can help. */
static void name_homeless_from(struct addresses *addresses, const struct symbol_file *file, id_vec *unnamed)
{
	AUTO(free) char *path = file->image ? realpath(file->path, NULL) : NULL;
	if (path)
		map_binary(addresses,
			   (struct mapping_event){.placement = PLACED_AT_BIAS, .path = str_from(path)});
	size_t kept = 0;
	vec_foreach (id, unnamed) {
		const struct site *site = &addresses->sites.data[*id];
		const struct listed_symbol *symbol = symbol_file_find(file, site->address);
		if (symbol)
			name_from_listing(addresses, site, file, symbol, 0);
		else if (path && resolver_is_mapped(addresses->resolver, NAMING_PID, site->address))
			name_from_mapping(addresses, site);
		else
			unnamed->data[kept++] = *id;
	}
	unnamed->len = kept;
}

static void name_homeless(struct addresses *addresses)
{
	struct ctf_reader *reader = addresses->reader;
	AUTO_VEC id_vec unnamed = {0};
	vec_foreach (process, &addresses->processes)
		vec_append(&unnamed, process->homeless.data, process->homeless.len);
	vec_foreach (file, &addresses->files)
		name_homeless_from(addresses, file, &unnamed);
	vec_foreach (id, &unnamed) {
		const struct site *site = &addresses->sites.data[*id];
		AUTO(free) char *name = xasprintf("0x%" PRIx64, site->address);
		ctf_name_late_label(reader, site->label, ctf_text_label(reader, str_from(name)));
	}
	if (unnamed.len)
		builder_warn(reader->builder,
			     "%s: %zu of the functions %s in no file that the trace names; %s", reader->path,
			     unnamed.len, unnamed.len == 1 ? "is" : "are",
			     addresses->objects.len
				     ? "for libraries from dlopen, also preload liblttng-ust-dl.so"
				     : "record 'lttng_ust_statedump:*' too, or for a program that is not "
				       "position-independent give --symbols");
}

void addresses_finish(struct addresses *addresses)
{
	if (!addresses->sites.len)
		return;
	struct ctf_reader *reader = addresses->reader;
	struct read_options options = *reader->options;
	options.addresses = true;
	addresses->resolver = import_resolver(reader->builder, &options, 0);
	vec_foreach (object, &addresses->objects)
		if (object->sites.len)
			name_object(addresses, object);
	name_homeless(addresses);
	resolver_finish(addresses->resolver);
}
