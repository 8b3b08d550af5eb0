#include "formats/pprof/tables.h"

#include <elf.h>
#include <inttypes.h>

#include "formats/import.h"
#include "resolve/resolver.h"

void pprof_tables_deinit(struct pprof_tables *tables)
{
	resolver_destroy(tables->resolver);
	pprof__profile__free_unpacked(tables->message, NULL);
	map_deinit(&tables->mappings);
	map_deinit(&tables->functions);
	map_deinit(&tables->locations);
	vec_deinit(&tables->frames);
	vec_deinit(&tables->first_frame);
	error_destroy(tables->error);
}

static void note_missing(struct pprof_tables *tables, const char *what, uint64_t id)
{
	if (!tables->error)
		tables->error = error_new("there is no %s %" PRIu64, what, id);
}

struct str pprof_text(struct pprof_tables *tables, int64_t position)
{
	if ((uint64_t)position >= tables->message->n_strings) {
		note_missing(tables, "string", (uint64_t)position);
		return STR("");
	}
	ProtobufCBinaryData text = tables->message->strings[position];
	return text.len ? (struct str){(const char *)text.data, text.len} : STR("");
}

static uint32_t line_frame(struct pprof_tables *tables, struct builder *builder, const Pprof__Line *line,
			   uint32_t module, struct frame frame)
{
	uint32_t position = map_get(&tables->functions, line->function_id);
	if (position == NO_ID) {
		note_missing(tables, "function", line->function_id);
		return 0;
	}
	const Pprof__Function *entry = tables->message->functions[position];
	struct function function = {.module = module,
				    .file = builder_string(builder, pprof_text(tables, entry->file_text)),
				    .line = line_or_zero(entry->start_line)};
	struct str name = pprof_text(tables, entry->name_text);
	import_symbol(builder, &function, pprof_text(tables, entry->linkage_name_text));
	if (!function.linkage_name && (name.len || !function.name))
		import_symbol(builder, &function, name.len ? name : STR(UNKNOWN_NAME));
	frame.file = function.file;
	frame.line = line_or_zero(line->line);
	return import_frame(builder, function, frame);
}

static void add_named_frames(struct pprof_tables *tables, struct builder *builder,
			     const Pprof__Location *location, const Pprof__Mapping *mapping)
{
	uint32_t module = 0;
	uint64_t address = location->address;
	if (mapping) {
		module = builder_module(builder, pprof_text(tables, mapping->path_text),
					pprof_text(tables, mapping->build_id_text));
		if (address >= mapping->start)
			address += mapping->offset - mapping->start;
	}
	for (size_t i = location->n_lines; i--;) {
		struct frame frame = {.address = address, .inlined = i + 1 < location->n_lines};
		vec_push(&tables->frames, line_frame(tables, builder, location->lines[i], module, frame));
	}
}

/* The mappings may come from several processes, and overlap; so each gets a process of its own. */
static int32_t mapping_pid(uint32_t position)
{
	return position == NO_ID ? 0 : (int32_t)position + 1;
}

static void map_once(struct pprof_tables *tables, uint32_t position, bool *is_mapped)
{
	if (position == NO_ID || is_mapped[position])
		return;
	is_mapped[position] = true;
	const Pprof__Mapping *mapping = tables->message->mappings[position];
	SCOPED(strbuf_deinit) struct strbuf build_id = {0};
	strbuf_add_from_hex(&build_id, pprof_text(tables, mapping->build_id_text));
	struct mapping_event event = {
		.pid = mapping_pid(position),
		.start = mapping->start,
		.size = mapping->end > mapping->start ? mapping->end - mapping->start : 0,
		.offset = mapping->offset,
		.path = pprof_text(tables, mapping->path_text),
		.build_id = strbuf_str(&build_id),
	};
	if (event.path.len)
		resolver_map(tables->resolver, &event);
}

static void make_frames(struct pprof_tables *tables, struct builder *builder,
			const struct read_options *options)
{
	const Pprof__Profile *message = tables->message;
	AUTO(free) bool *is_mapped = xcalloc(message->n_mappings, sizeof *is_mapped);
	AUTO_VEC id_vec found = {0};
	vec_push(&tables->first_frame, 0);
	for (size_t i = 0; i < message->n_locations && !tables->error; i++) {
		const Pprof__Location *location = message->locations[i];
		uint32_t mapping = map_get(&tables->mappings, location->mapping_id);
		if (location->n_lines) {
			add_named_frames(tables, builder, location,
					 mapping == NO_ID ? NULL : message->mappings[mapping]);
		} else {
			if (!tables->resolver)
				tables->resolver = import_resolver(builder, options, EM_NONE);
			map_once(tables, mapping, is_mapped);
			resolver_lookup(tables->resolver, mapping_pid(mapping), location->address, &found);
			vec_append(&tables->frames, found.data, found.len);
		}
		vec_push(&tables->first_frame, (uint32_t)tables->frames.len);
	}
}

struct error *pprof_tables_load(struct pprof_tables *tables, struct str fields, struct builder *builder,
				const struct read_options *options)
{
	const Pprof__Profile *message = tables->message =
		pprof__profile__unpack(NULL, fields.len, (const uint8_t *)fields.ptr);
	if (!message)
		return error_new("one of its tables is damaged");
	for (uint32_t i = 0; i < message->n_mappings; i++)
		*map_slot(&tables->mappings, message->mappings[i]->id) = i;
	for (uint32_t i = 0; i < message->n_functions; i++)
		*map_slot(&tables->functions, message->functions[i]->id) = i;
	for (uint32_t i = 0; i < message->n_locations; i++)
		*map_slot(&tables->locations, message->locations[i]->id) = i;
	make_frames(tables, builder, options);
	return TAKE(tables->error);
}

uint32_t pprof_push_location(struct pprof_tables *tables, struct builder *builder, uint32_t stack,
			     uint64_t location_id)
{
	uint32_t location = map_get(&tables->locations, location_id);
	if (location == NO_ID) {
		note_missing(tables, "location", location_id);
		return stack;
	}
	for (uint32_t i = tables->first_frame.data[location]; i < tables->first_frame.data[location + 1]; i++)
		stack = builder_stack(builder, stack, tables->frames.data[i]);
	return stack;
}
