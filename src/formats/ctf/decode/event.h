/* One event of a CTF trace, and its fields. */
#pragma once

#include "base/strbuf.h"

/* It and the text of its fields last until the next event. */
struct ctf_event {
	const struct bt_event *raw;
	const char *name;
	uint32_t kind; /* counts up from 0 as new kinds appear; events of a kind have the same fields */
	int64_t time;  /* nanoseconds */
};

enum field_type { FIELD_ABSENT, FIELD_UNSIGNED, FIELD_SIGNED, FIELD_TEXT, FIELD_ARRAY, FIELD_OTHER };

/* Where a field is in all the events of one kind. Absent, or of another type, it reads as 0 or "". */
struct ctf_field {
	enum field_type type;
	bool has_labels; /* an enumeration */
	unsigned scope;
	uint64_t index;
};

/* The first of `names`, "one|two", that is in the payload, the event's contexts or the packet's context.
 * NULL is absent. */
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
