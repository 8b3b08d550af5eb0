#include "formats/ctf/decode/event.h"

#include "formats/ctf/decode/babeltrace.h"

enum scope { PAYLOAD, SPECIFIC_CONTEXT, COMMON_CONTEXT, PACKET_CONTEXT, SCOPE_COUNT };

/* A structure, or NULL. */
static const bt_field *scope_of(const struct ctf_event *event, unsigned scope)
{
	switch (scope) {
	case PAYLOAD:
		return bt.event_borrow_payload_field_const(event->raw);
	case SPECIFIC_CONTEXT:
		return bt.event_borrow_specific_context_field_const(event->raw);
	case COMMON_CONTEXT:
		return bt.event_borrow_common_context_field_const(event->raw);
	default:
		return bt.packet_borrow_context_field_const(bt.event_borrow_packet_const(event->raw));
	}
}

/* NULL past the last member. */
static const char *member_name(const bt_field *structure, uint64_t index)
{
	const bt_field_class *class = structure ? bt.field_borrow_class_const(structure) : NULL;
	if (!class || index >= bt.field_class_structure_get_member_count(class))
		return NULL;
	return bt.field_class_structure_member_get_name(
		bt.field_class_structure_borrow_member_by_index_const(class, index));
}

static const bt_field *value_of(const struct ctf_event *event, const struct ctf_field *field)
{
	return bt.field_structure_borrow_member_field_by_index_const(scope_of(event, field->scope),
								     field->index);
}

static enum field_type type_of(const bt_field *value)
{
	bt_field_class_type type = bt.field_get_class_type(value);
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return FIELD_UNSIGNED;
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return FIELD_SIGNED;
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY))
		return FIELD_ARRAY;
	return type == BT_FIELD_CLASS_TYPE_STRING ? FIELD_TEXT : FIELD_OTHER;
}

static struct ctf_field find_one(const struct ctf_event *event, struct str wanted)
{
	for (unsigned scope = 0; scope < SCOPE_COUNT; scope++) {
		const bt_field *structure = scope_of(event, scope);
		const char *name;
		for (uint64_t i = 0; (name = member_name(structure, i)); i++) {
			if (!str_equal(str_from(name), wanted))
				continue;
			struct ctf_field field = {.scope = scope, .index = i};
			const bt_field *value = value_of(event, &field);
			field.type = type_of(value);
			field.has_labels = bt_field_class_type_is(bt.field_get_class_type(value),
								  BT_FIELD_CLASS_TYPE_ENUMERATION);
			return field;
		}
	}
	return (struct ctf_field){0};
}

struct ctf_field ctf_find(const struct ctf_event *event, const char *names)
{
	struct ctf_field field = {0};
	for (struct str rest = str_from(names); rest.len && field.type == FIELD_ABSENT;)
		field = find_one(event, str_split(&rest, '|'));
	return field;
}

static uint64_t number_of(const bt_field *value, enum field_type type)
{
	if (type == FIELD_SIGNED)
		return (uint64_t)bt.field_integer_signed_get_value(value);
	return type == FIELD_UNSIGNED ? bt.field_integer_unsigned_get_value(value) : 0;
}

uint64_t ctf_field_number(const struct ctf_event *event, const struct ctf_field *field)
{
	return field->type == FIELD_ABSENT ? 0 : number_of(value_of(event, field), field->type);
}

struct str ctf_field_text(const struct ctf_event *event, const struct ctf_field *field)
{
	if (field->type == FIELD_TEXT)
		return str_from(bt.field_string_get_value(value_of(event, field)));
	if (!field->has_labels)
		return STR("");
	bt_field_class_enumeration_mapping_label_array labels;
	uint64_t count;
	if ((field->type == FIELD_SIGNED ? bt.field_enumeration_signed_get_mapping_labels
					 : bt.field_enumeration_unsigned_get_mapping_labels)(
		    value_of(event, field), &labels, &count))
		alloc_failed();
	return str_from(count ? labels[0] : NULL);
}

void ctf_field_numbers(const struct ctf_event *event, const struct ctf_field *field, u64_vec *numbers)
{
	numbers->len = 0;
	if (field->type != FIELD_ARRAY)
		return;
	const bt_field *array = value_of(event, field);
	for (uint64_t i = 0, count = bt.field_array_get_length(array); i < count; i++) {
		const bt_field *element = bt.field_array_borrow_element_field_by_index_const(array, i);
		vec_push(numbers, number_of(element, type_of(element)));
	}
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
	size_t start = out->len;
	for (unsigned scope = 0; scope < SCOPE_COUNT; scope++) {
		const char *name;
		for (uint64_t i = 0; (name = member_name(scope_of(event, scope), i)); i++)
			strbuf_printf(out, "%s%s", out->len > start ? ", " : "", name);
	}
}
