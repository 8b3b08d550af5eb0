#include "formats/pprof/pprof.h"

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, LAST_TABLE_FIELD = 6, LAST_POSSIBLE_FIELD = 31 };

bool pprof_next_field(struct cursor *cursor, struct pprof_field *field)
{
	if (!cursor->left)
		return false;
	struct cursor before = *cursor;
	uint64_t tag = cursor_uleb(cursor), wire = tag & 7;
	*field = (struct pprof_field){.number = tag >> 3};
	bool plausible = field->number && field->number <= LAST_POSSIBLE_FIELD &&
			 (wire == WIRE_BYTES || (wire == WIRE_NUMBER && field->number > LAST_TABLE_FIELD));
	if (!plausible) {
		*cursor = before;
		return false;
	}
	uint64_t value = cursor_uleb(cursor);
	if (wire == WIRE_BYTES)
		field->payload = cursor_bytes(cursor, value);
	field->whole = str_between(before.at, cursor->at);
	return !cursor->failed;
}

/* There is no magic number. Text can look like a field or two, but lacks the control bytes of ids. */
static enum fit sniff(struct str head)
{
	struct cursor cursor = cursor_over("", head, 0);
	size_t fields = 0;
	bool has_ids = false;
	for (struct pprof_field field; pprof_next_field(&cursor, &field); fields++)
		has_ids |= field.number < LAST_TABLE_FIELD && str_starts_with(field.payload, STR("\x08"));
	return !cursor.left && has_ids && fields >= 2 ? FIT_LIKELY : FIT_NONE;
}

const struct format pprof_format = {
	.name = "pprof",
	.description = "pprof's protobuf, from Go and the continuous profilers",
	.is_binary = true,
	.sniff = sniff,
	.read = pprof_read,
	.writes_all_metrics = true,
	.write = pprof_write,
};
