#include "formats/otlp/tables.h"

#include <elf.h>

#include "formats/import.h"
#include "resolve/resolver.h"

/* Whether the table has this entry. A writer may have left out an empty table's entry 0. */
static bool has_entry(struct otlp_tables *tables, const char *table, int32_t position, size_t count)
{
	if (position >= 0 && (size_t)position < count)
		return true;
	if (position && !tables->error)
		tables->error =
			error_new("it refers to %s %d, but the dictionary has %zu", table, position, count);
	return false;
}

#define ENTRY_AT(tables, what, table, position, empty)                      \
	(has_entry(tables, what, position, (tables)->dictionary->n_##table) \
		 ? (tables)->dictionary->table[position]                    \
		 : (empty))

struct str otlp_text_at(struct otlp_tables *tables, int32_t position)
{
	return wire_str(ENTRY_AT(tables, "string", strings, position, (ProtobufCBinaryData){0}));
}

const Otlp__Attribute *otlp_attribute_at(struct otlp_tables *tables, int32_t position)
{
	static const Otlp__Attribute empty;
	return ENTRY_AT(tables, "attribute", attributes, position, &empty);
}

const Otlp__Link *otlp_link_at(struct otlp_tables *tables, int32_t position)
{
	static const Otlp__Link empty;
	return ENTRY_AT(tables, "link", links, position, &empty);
}

struct str otlp_value_text(struct otlp_tables *tables, const Otlp__Value *value)
{
	if (value && value->kind_case == OTLP__VALUE__KIND_STRING_TEXT)
		return otlp_text_at(tables, value->string_text);
	return value && value->kind_case == OTLP__VALUE__KIND_STRING ? wire_str(value->string) : STR("");
}

const Otlp__Value *otlp_find_value(struct otlp_tables *tables, const int32_t *attributes, size_t count,
				   const char *key)
{
	for (size_t i = 0; i < count; i++) {
		const Otlp__Attribute *attribute = otlp_attribute_at(tables, attributes[i]);
		if (str_equal(otlp_text_at(tables, attribute->key_text), str_from(key)))
			return attribute->value;
	}
	return NULL;
}

/* Every other type is the name of a runtime: "jvm", "cpython", "v8js". */
static enum frame_kind kind_of(struct otlp_tables *tables, const Otlp__Location *location)
{
	static const struct {
		const char *type;
		enum frame_kind kind;
	} kinds[] = {{"", FRAME_USER},	      {"native", FRAME_USER},	{"go", FRAME_USER},
		     {"rust", FRAME_USER},    {"kernel", FRAME_KERNEL}, {"jit", FRAME_JIT},
		     {"marker", FRAME_MARKER}};
	struct str type = otlp_value_text(tables, otlp_find_value(tables, location->attributes,
								  location->n_attributes, KEY_FRAME_TYPE));
	for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
		if (str_equal(type, str_from(kinds[i].type)))
			return kinds[i].kind;
	return FRAME_SCRIPT;
}

static uint32_t line_frame(struct otlp_tables *tables, const Otlp__Line *line, uint32_t module,
			   struct frame frame)
{
	static const Otlp__Function empty;
	struct builder *builder = tables->builder;
	const Otlp__Function *entry = ENTRY_AT(tables, "function", functions, line->function, &empty);
	struct function function = {.module = module,
				    .file = builder_string(builder, otlp_text_at(tables, entry->file_text)),
				    .line = line_or_zero(entry->start_line)};
	struct str name = otlp_text_at(tables, entry->name_text);
	import_symbol(builder, &function, otlp_text_at(tables, entry->linkage_name_text));
	if (!function.linkage_name && (name.len || !function.name))
		import_symbol(builder, &function, name.len ? name : STR(UNKNOWN_NAME));
	frame.file = function.file;
	frame.line = line_or_zero(line->line);
	return import_frame(builder, function, frame);
}

static struct str build_id_of(struct otlp_tables *tables, const Otlp__Mapping *mapping)
{
	return otlp_value_text(
		tables, otlp_find_value(tables, mapping->attributes, mapping->n_attributes, KEY_BUILD_ID));
}

static void add_named_frames(struct otlp_tables *tables, const Otlp__Location *location,
			     const Otlp__Mapping *mapping, uint32_t module)
{
	struct frame frame = {.address = location->address, .kind = kind_of(tables, location)};
	if (frame.address >= mapping->start)
		frame.address += mapping->offset - mapping->start;
	for (size_t i = location->n_lines; i--; frame.inlined = true)
		vec_push(&tables->frames, line_frame(tables, location->lines[i], module, frame));
}

/* The mappings may come from several processes, and overlap; so each gets a process of its own. */
static void add_looked_up_frames(struct otlp_tables *tables, const Otlp__Location *location,
				 const Otlp__Mapping *mapping, bool *is_mapped)
{
	if (!tables->resolver)
		tables->resolver = import_resolver(tables->builder, tables->options, EM_NONE);
	if (!*is_mapped && mapping->path_text) {
		SCOPED(strbuf_deinit) struct strbuf build_id = {0};
		strbuf_add_from_hex(&build_id, build_id_of(tables, mapping));
		resolver_map(tables->resolver,
			     &(struct mapping_event){.pid = location->mapping,
						     .start = mapping->start,
						     .size = mapping->end > mapping->start
								     ? mapping->end - mapping->start
								     : 0,
						     .offset = mapping->offset,
						     .path = otlp_text_at(tables, mapping->path_text),
						     .build_id = strbuf_str(&build_id)});
	}
	*is_mapped = true;
	AUTO_VEC id_vec found = {0};
	resolver_lookup(tables->resolver, location->mapping, location->address, &found);
	vec_append(&tables->frames, found.data, found.len);
}

struct mapping_use {
	bool is_entered, is_mapped;
	uint32_t module;
};

void otlp_tables_load(struct otlp_tables *tables)
{
	static const Otlp__Mapping no_mapping;
	const Otlp__Dictionary *dictionary = tables->dictionary;
	AUTO(free) struct mapping_use *uses = xcalloc(dictionary->n_mappings + 1, sizeof *uses);
	vec_resize(&tables->stacks, dictionary->n_stacks, 0xff);
	vec_push(&tables->first_frame, 0);
	for (size_t i = 0; i < dictionary->n_locations; i++) {
		const Otlp__Location *location = dictionary->locations[i];
		const Otlp__Mapping *mapping =
			ENTRY_AT(tables, "mapping", mappings, location->mapping, &no_mapping);
		if (tables->error)
			return;
		struct mapping_use *use = &uses[location->mapping];
		if (location->n_lines && !use->is_entered) {
			use->is_entered = true;
			use->module =
				builder_module(tables->builder, otlp_text_at(tables, mapping->path_text),
					       build_id_of(tables, mapping));
		}
		if (location->n_lines)
			add_named_frames(tables, location, mapping, use->module);
		else if (i || location->address)
			add_looked_up_frames(tables, location, mapping, &use->is_mapped);
		vec_push(&tables->first_frame, (uint32_t)tables->frames.len);
	}
}

void otlp_tables_deinit(struct otlp_tables *tables)
{
	vec_deinit(&tables->frames);
	vec_deinit(&tables->first_frame);
	vec_deinit(&tables->stacks);
	resolver_destroy(tables->resolver);
	error_destroy(tables->error);
}

uint32_t otlp_stack_at(struct otlp_tables *tables, int32_t position)
{
	if (!has_entry(tables, "stack", position, tables->stacks.len))
		return EMPTY_STACK;
	if (tables->stacks.data[position] != NO_ID)
		return tables->stacks.data[position];
	const Otlp__Stack *given = tables->dictionary->stacks[position];
	uint32_t stack = EMPTY_STACK;
	for (size_t i = given->n_locations; i-- && !tables->error;) {
		int32_t location = given->locations[i];
		if (!has_entry(tables, "location", location, tables->dictionary->n_locations))
			continue;
		for (uint32_t at = tables->first_frame.data[location];
		     at < tables->first_frame.data[location + 1]; at++)
			stack = builder_stack(tables->builder, stack, tables->frames.data[at]);
		if (tables->builder->profile->stacks.len > tables->stack_budget)
			tables->error =
				error_new("its inlined frames expand far beyond the size of the file");
	}
	return tables->stacks.data[position] = stack;
}
