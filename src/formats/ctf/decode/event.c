#include "formats/ctf/decode/event.h"

#include "base/cursor.h"

struct ctf_kind *ctf_kind_create(struct str body)
{
	struct ctf_kind *kind = xcalloc(1, sizeof *kind);
	kind->texts = memcpy(xcalloc(1, body.len + 1), body.ptr, body.len);
	struct cursor rest = cursor_over("", (struct str){kind->texts, body.len}, 0);
	kind->name = cursor_string(&rest).ptr;
	for (uint32_t slot = 0; rest.left;) {
		struct ctf_field field = {.type = cursor_u8(&rest), .slot = slot};
		field.has_labels = cursor_u8(&rest);
		field.name = cursor_string(&rest).ptr;
		slot += 1 + field.has_labels;
		vec_push(&kind->fields, field);
	}
	return kind;
}

void ctf_kind_destroy(struct ctf_kind *kind)
{
	vec_deinit(&kind->fields);
	free(kind->texts);
	free(kind);
}

struct ctf_field ctf_find(const struct ctf_event *event, const char *names)
{
	for (struct str rest = str_from(names); rest.len;) {
		struct str wanted = str_split(&rest, '|');
		vec_foreach (field, &event->shared->fields)
			if (str_equal(str_from(field->name), wanted))
				return *field;
	}
	return (struct ctf_field){0};
}

static uint64_t read_slot(const struct ctf_event *event, uint32_t slot)
{
	struct cursor slots = cursor_over("", event->body, 0);
	cursor_skip(&slots, slot * sizeof(uint64_t));
	return cursor_u64(&slots);
}

uint64_t ctf_field_number(const struct ctf_event *event, const struct ctf_field *field)
{
	return field->type == FIELD_UNSIGNED || field->type == FIELD_SIGNED ? read_slot(event, field->slot)
									    : 0;
}

struct str ctf_field_text(const struct ctf_event *event, const struct ctf_field *field)
{
	if (field->type != FIELD_TEXT && !field->has_labels)
		return STR("");
	return wire_slot_bytes(event->body, read_slot(event, field->slot + field->has_labels));
}

void ctf_field_numbers(const struct ctf_event *event, const struct ctf_field *field, u64_vec *numbers)
{
	numbers->len = 0;
	if (field->type != FIELD_ARRAY)
		return;
	struct str elements = wire_slot_bytes(event->body, read_slot(event, field->slot));
	vec_append(numbers, elements.ptr, elements.len / sizeof(uint64_t));
}

uint64_t ctf_number(const struct ctf_event *event, const char *names)
{
	struct ctf_field field = ctf_find(event, names);
	return ctf_field_number(event, &field);
}

struct str ctf_text(const struct ctf_event *event, const char *names)
{
	struct ctf_field field = ctf_find(event, names);
	return ctf_field_text(event, &field);
}

void ctf_list_fields(const struct ctf_event *event, struct strbuf *out)
{
	vec_foreach (field, &event->shared->fields)
		strbuf_printf(out, "%s%s", field == event->shared->fields.data ? "" : ", ", field->name);
}
