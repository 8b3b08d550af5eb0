#include "formats/ctf/decode/encoder.h"

#include "formats/ctf/decode/event.h"

enum scope { PAYLOAD, SPECIFIC_CONTEXT, COMMON_CONTEXT, PACKET_CONTEXT, SCOPE_COUNT };

struct encoded_kind {
	VEC(struct ctf_field) scopes[SCOPE_COUNT];
	uint32_t slots;
};

void encode_record(struct encoder *encoder, struct wire_header header, struct str body)
{
	header.size = (uint32_t)body.len;
	strbuf_add(&encoder->out, (struct str){(const char *)&header, sizeof header});
	strbuf_add(&encoder->out, body);
}

/* A structure, or NULL. */
static const bt_field *scope_of(const bt_event *event, enum scope scope)
{
	switch (scope) {
	case PAYLOAD:
		return bt.event_borrow_payload_field_const(event);
	case SPECIFIC_CONTEXT:
		return bt.event_borrow_specific_context_field_const(event);
	case COMMON_CONTEXT:
		return bt.event_borrow_common_context_field_const(event);
	default:
		return bt.packet_borrow_context_field_const(bt.event_borrow_packet_const(event));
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

static void add_kind(struct encoder *encoder, const bt_event *event, const bt_event_class *class)
{
	struct encoded_kind kind = {0};
	SCOPED(strbuf_deinit) struct strbuf body = {0};
	wire_add_u64(&body, (uintptr_t) class);
	strbuf_printf(&body, "%s%c", bt.event_class_get_name(class) ?: "", '\0');
	for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
		const bt_field *structure = scope_of(event, scope);
		const char *name;
		for (uint64_t i = 0; (name = member_name(structure, i)); i++) {
			const bt_field *value =
				bt.field_structure_borrow_member_field_by_index_const(structure, i);
			struct ctf_field field = {.type = type_of(value), .slot = kind.slots};
			field.has_labels = bt_field_class_type_is(bt.field_get_class_type(value),
								  BT_FIELD_CLASS_TYPE_ENUMERATION);
			kind.slots += 1 + field.has_labels;
			vec_push(&kind.scopes[scope], field);
			strbuf_printf(&body, "%c%c%s%c", field.type, (int)field.has_labels, name, '\0');
		}
	}
	vec_push(&encoder->kinds, kind);
	encode_record(encoder, (struct wire_header){.type = WIRE_KIND}, strbuf_str(&body));
}

static uint64_t number_of(const bt_field *value, enum field_type type)
{
	if (type == FIELD_SIGNED)
		return (uint64_t)bt.field_integer_signed_get_value(value);
	return type == FIELD_UNSIGNED ? bt.field_integer_unsigned_get_value(value) : 0;
}

static struct str label_of(const bt_field *value, enum field_type type)
{
	bt_field_class_enumeration_mapping_label_array labels;
	uint64_t count;
	if ((type == FIELD_SIGNED ? bt.field_enumeration_signed_get_mapping_labels
				  : bt.field_enumeration_unsigned_get_mapping_labels)(value, &labels, &count))
		alloc_failed();
	return str_from(count ? labels[0] : NULL);
}

static void add_elements(struct strbuf *out, const bt_field *array)
{
	for (uint64_t i = 0, count = bt.field_array_get_length(array); i < count; i++) {
		const bt_field *element = bt.field_array_borrow_element_field_by_index_const(array, i);
		wire_add_u64(out, number_of(element, type_of(element)));
	}
}

static void set_slot(struct strbuf *out, size_t body, uint32_t slot, uint64_t value)
{
	memcpy(out->data + body + slot * sizeof value, &value, sizeof value);
}

/* `body` is where the event's body starts in `out`. */
static void add_field(struct strbuf *out, size_t body, const struct ctf_field *field, const bt_field *value)
{
	size_t start = out->len;
	set_slot(out, body, field->slot, number_of(value, field->type));
	if (field->type == FIELD_TEXT)
		strbuf_add(out, str_from(bt.field_string_get_value(value)));
	else if (field->type == FIELD_ARRAY)
		add_elements(out, value);
	else if (field->has_labels)
		strbuf_add(out, label_of(value, field->type));
	else
		return;
	set_slot(out, body, field->slot + field->has_labels, wire_slot(start - body, out->len - start));
}

bool encode_event(struct encoder *encoder, const bt_event *event, uint32_t stream, int64_t time)
{
	const bt_event_class *class = bt.event_borrow_class_const(event);
	uint32_t number = map_number(&encoder->kind_numbers, (uintptr_t) class);
	if (number == encoder->kinds.len)
		add_kind(encoder, event, class);
	const struct encoded_kind *kind = &encoder->kinds.data[number];
	struct strbuf *out = &encoder->out;
	size_t start = out->len, body = start + sizeof(struct wire_header);
	size_t fixed = sizeof(struct wire_header) + kind->slots * sizeof(uint64_t);
	vec_reserve(out, fixed);
	out->len += fixed;
	for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
		const bt_field *structure = kind->scopes[scope].len ? scope_of(event, scope) : NULL;
		for (size_t i = 0; i < kind->scopes[scope].len; i++)
			add_field(out, body, &kind->scopes[scope].data[i],
				  bt.field_structure_borrow_member_field_by_index_const(structure, i));
	}
	if (out->len - body > INT32_MAX) {
		out->len = start;
		return false;
	}
	struct wire_header header = {(uint32_t)(out->len - body), WIRE_EVENT + number, stream, time};
	memcpy(out->data + start, &header, sizeof header);
	return true;
}
