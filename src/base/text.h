/* Keeping names as text: making bytes printable, measuring them, and quoting them for each output. */
#pragma once

#include "base/strbuf.h"

/* Printable text is valid UTF-8 without control characters, bidirectional ones included, so it is safe on a
 * terminal and in XML. */
bool text_is_printable(struct str s);
/* Appends `s` with each offending byte spelled \xNN. */
void text_add_printable(struct strbuf *out, struct str s);

/* The rest take printable text. */

/* Width in terminal columns. */
size_t text_width(struct str s);
/* The longest start of `s` that fits in `columns`, ending on a character boundary. */
struct str text_fit(struct str s, size_t columns);

/* For XML and HTML content and attribute values. */
void text_add_xml(struct strbuf *out, struct str s);
/* One CSV field, quoted if need be. A name that a spreadsheet would run as a formula gains an apostrophe. */
void text_add_csv(struct strbuf *out, struct str s);
/* One word of a shell command, quoted if need be. */
void text_add_shell(struct strbuf *out, struct str s);
