#include "resolve/perf/tracepoint_fields.h"

#include <traceevent/event-parse.h>

#include "base/arena.h"
#include "base/cursor.h"
#include "base/library.h"

enum { MOST_FORMAT_BYTES = 64 << 10, MOST_ELEMENTS = 8, MOST_HEX_BYTES = 64 };

enum field_type { FIELD_SIGNED, FIELD_UNSIGNED, FIELD_INT, FIELD_TEXT, FIELD_BYTES };

struct field {
	struct str name;
	uint32_t offset, size;
	enum field_type type;
	bool is_dynamic,
		is_relative; /* it holds the place and length of its data; the place counts from its end */
};

struct tracepoint_fields {
	uint64_t id;
	bool swap;
	VEC(struct field) each;
	struct arena names;
	VEC(struct label) labels; /* of the latest sample */
};

struct libtraceevent {
	__typeof__(tep_alloc) *alloc;
	__typeof__(tep_free) *free;
	__typeof__(tep_parse_format) *parse;
	__typeof__(tep_set_loglevel) *set_loglevel;
};

static const struct library_function functions[] = {
	LINKED_FUNCTION(tep_alloc, struct libtraceevent, alloc),
	LINKED_FUNCTION(tep_free, struct libtraceevent, free),
	LINKED_FUNCTION(tep_parse_format, struct libtraceevent, parse),
	LINKED_FUNCTION(tep_set_loglevel, struct libtraceevent, set_loglevel),
};

static struct str keep_name(struct tracepoint_fields *fields, const char *name)
{
	return str_from(arena_copy(&fields->names, str_from(name)));
}

static bool is_number_size(uint32_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* A system call's arguments are all given as unsigned words, whatever their declarations say. */
static enum field_type number_type(const struct tep_format_field *parsed)
{
	if (parsed->size == 8 && (strcmp(parsed->type, "int") == 0 || strcmp(parsed->type, "pid_t") == 0))
		return FIELD_INT;
	return parsed->flags & TEP_FIELD_IS_SIGNED ? FIELD_SIGNED : FIELD_UNSIGNED;
}

/* A short array of numbers gives NAME[0], NAME[1] and so on. */
static void add_elements(struct tracepoint_fields *fields, const struct tep_format_field *parsed)
{
	for (uint32_t i = 0; i < parsed->arraylen; i++) {
		AUTO(free) char *name = xasprintf("%s[%u]", parsed->name, i);
		vec_push(&fields->each, (struct field){.name = keep_name(fields, name),
						       .offset = parsed->offset + i * parsed->elementsize,
						       .size = parsed->elementsize,
						       .type = number_type(parsed)});
	}
}

/* Recent kernels add what a system call's buffer holds, as __buf_val. A profile keeps no such data. */
static bool is_user_buffer(const struct tep_format_field *parsed)
{
	struct str name = str_from(parsed->name);
	return str_starts_with(name, STR("__")) && str_ends_with(name, STR("_val")) &&
	       str_find(name, STR("buf"));
}

static void add_field(struct tracepoint_fields *fields, const struct tep_format_field *parsed)
{
	struct field field = {.name = keep_name(fields, parsed->name),
			      .offset = parsed->offset,
			      .size = parsed->size,
			      .is_dynamic = parsed->flags & TEP_FIELD_IS_DYNAMIC,
			      .is_relative = parsed->flags & TEP_FIELD_IS_RELATIVE};
	bool is_array = field.is_dynamic || parsed->flags & TEP_FIELD_IS_ARRAY;
	/* The library takes an array of u8, such as an address, for a string too. */
	bool is_text = is_array && strstr(parsed->type, "char") && !strstr(parsed->type, "unsigned");
	if (is_array && !field.is_dynamic && parsed->elementsize > 1 && is_number_size(parsed->elementsize) &&
	    parsed->arraylen <= MOST_ELEMENTS) {
		add_elements(fields, parsed);
		return;
	}
	field.type = is_text				       ? FIELD_TEXT
		     : is_array || !is_number_size(field.size) ? FIELD_BYTES
							       : number_type(parsed);
	vec_push(&fields->each, field);
}

struct error *tracepoint_fields_create(struct str format, bool swap, struct tracepoint_fields **result)
{
	/* How to print the event is of no use here, and is most of what the library's parser can stumble on.
	 */
	const char *printing = str_find(format, STR("\nprint fmt:"));
	if (!printing || printing - format.ptr > MOST_FORMAT_BYTES)
		return error_new("the tracepoint's format is damaged");
	AUTO(free)
	char *text = xasprintf("%.*s\nprint fmt: \"\"\n", STR_ARG(str_between(format.ptr, printing)));
	struct libtraceevent library;
	TRY(library_load("libtraceevent.so.1", functions, ARRAY_LEN(functions), &library));
	library.set_loglevel(TEP_LOG_NONE);
	struct tep_handle *parser = library.alloc();
	if (!parser)
		alloc_failed();
	struct tep_event *event = NULL;
	bool parsed = library.parse(parser, &event, text, strlen(text), "") == TEP_ERRNO__SUCCESS && event;
	if (parsed) {
		struct tracepoint_fields *fields = *result = xcalloc(1, sizeof *fields);
		fields->id = (uint64_t)event->id;
		fields->swap = swap;
		for (const struct tep_format_field *field = event->format.fields; field; field = field->next)
			if (!is_user_buffer(field))
				add_field(fields, field);
	}
	library.free(parser);
	return parsed ? NULL : error_new("the tracepoint's format is damaged");
}

void tracepoint_fields_destroy(struct tracepoint_fields *fields)
{
	if (!fields)
		return;
	vec_deinit(&fields->each);
	vec_deinit(&fields->labels);
	arena_deinit(&fields->names);
	free(fields);
}

uint64_t tracepoint_fields_id(const struct tracepoint_fields *fields)
{
	return fields->id;
}

void tracepoint_fields_list(const struct tracepoint_fields *fields, struct strbuf *out)
{
	vec_foreach (field, &fields->each)
		strbuf_printf(out, "%s%.*s", field == fields->each.data ? "" : ", ", STR_ARG(field->name));
}

static struct cursor slice_at(struct cursor raw, uint64_t offset, uint64_t size)
{
	cursor_skip(&raw, offset);
	return cursor_slice(&raw, size);
}

static struct cursor find_data(const struct field *field, struct cursor raw)
{
	struct cursor data = slice_at(raw, field->offset, field->size);
	if (!field->is_dynamic)
		return data;
	uint32_t place = cursor_u32(&data);
	uint64_t base = field->is_relative ? (uint64_t)field->offset + field->size : 0;
	return data.failed ? data : slice_at(raw, base + (place & 0xffff), place >> 16);
}

static int64_t read_number(const struct field *field, struct cursor *data)
{
	bool is_signed = field->type == FIELD_SIGNED;
	switch (field->size) {
	case 1:
		return is_signed ? (int64_t)(int8_t)cursor_u8(data) : cursor_u8(data);
	case 2:
		return is_signed ? (int64_t)(int16_t)cursor_u16(data) : cursor_u16(data);
	case 4:
		return is_signed ? (int64_t)(int32_t)cursor_u32(data) : cursor_u32(data);
	default:
		return field->type == FIELD_INT ? (int32_t)cursor_u64(data) : (int64_t)cursor_u64(data);
	}
}

static struct label read_label(const struct field *field, struct cursor data, struct builder *builder)
{
	uint32_t name = builder_string(builder, field->name);
	if (field->type == FIELD_TEXT)
		return label_text(name, builder_string(builder, cursor_text(&data, data.left)));
	if (field->type == FIELD_BYTES) {
		SCOPED(strbuf_deinit) struct strbuf hex = {0};
		for (size_t i = 0; i < MOST_HEX_BYTES && data.left; i++)
			strbuf_printf(&hex, "%02x", cursor_u8(&data));
		return label_text(name, builder_string(builder, strbuf_str(&hex)));
	}
	struct label label = label_number(name, read_number(field, &data));
	if (field->type == FIELD_UNSIGNED && label.number < 0)
		label.kind = LABEL_UNSIGNED;
	return label;
}

uint32_t tracepoint_fields_labels(struct tracepoint_fields *fields, struct builder *builder, struct str raw,
				  const struct label *first)
{
	struct cursor bytes = cursor_over("a tracepoint's fields", raw, 0);
	bytes.swap = fields->swap;
	fields->labels.len = 0;
	if (first)
		vec_push(&fields->labels, *first);
	vec_foreach (field, &fields->each) {
		struct cursor data = find_data(field, bytes);
		if (!data.failed)
			vec_push(&fields->labels, read_label(field, data, builder));
	}
	return builder_labels(builder, fields->labels.data, fields->labels.len);
}
