/* One event of a CTF trace, and its fields. */
#pragma once

#include "formats/ctf/decode/wire.h"

enum field_type { FIELD_ABSENT, FIELD_UNSIGNED, FIELD_SIGNED, FIELD_TEXT, FIELD_ARRAY, FIELD_OTHER };

/* Where a field is in all the events of one kind. Absent, or of another type, it reads as 0 or "". */
struct ctf_field {
	enum field_type type;
	bool has_labels; /* an enumeration, whose label is in the next slot */
	uint32_t slot;
	const char *name;
};

/* What the events of one kind share. */
struct ctf_kind {
	const char *name;
	VEC(struct ctf_field) fields; /* of the payload, the event's contexts and the packet's context */
	char *texts;
};

/* From the body of a WIRE_KIND record, past its number. */
NEVER_NULL struct ctf_kind *ctf_kind_create(struct str body);
void ctf_kind_destroy(struct ctf_kind *kind);

/* It and the text of its fields last until the next event. */
struct ctf_event {
	const struct ctf_kind *shared;
	struct str body;
	const char *name;
	uint32_t kind; /* counts up from 0 as new kinds appear */
	int64_t time;  /* nanoseconds */
};

/* The first of `names`, "one|two", that the event has. NULL is absent. */
struct ctf_field ctf_find(const struct ctf_event *event, const char *names);
/* A signed value comes in two's complement. */
uint64_t ctf_field_number(const struct ctf_event *event, const struct ctf_field *field);
/* A string, or an enumeration's label. */
struct str ctf_field_text(const struct ctf_event *event, const struct ctf_field *field);
/* Replaces `numbers` by the elements of an array. */
void ctf_field_numbers(const struct ctf_event *event, const struct ctf_field *field, u64_vec *numbers);

/* These search by name each time, so they are for rare events. */
uint64_t ctf_number(const struct ctf_event *event, const char *names);
struct str ctf_text(const struct ctf_event *event, const char *names);

/* Appends the names of all its fields, with commas between them. */
void ctf_list_fields(const struct ctf_event *event, struct strbuf *out);
