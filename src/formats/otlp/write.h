/* Writes OTLP profiles: a ProfilesData, which is also the body of a request to export them. */
#pragma once

#include "formats/format.h"
#include "formats/otlp/dictionary.h"

struct text_pair {
	struct str name, value;
};
typedef VEC(struct text_pair) pair_vec;

struct otlp_message {
	struct otlp_dictionary dictionary;
	struct strbuf resources; /* packed */
};

void otlp_message_init(struct otlp_message *message);
void otlp_message_deinit(struct otlp_message *message);
/* Adds a resource with these attributes, and in it a profile for each metric that an export of the view has.
 */
struct error *otlp_message_add(struct otlp_message *message, const struct view *view,
			       const pair_vec *attributes);
void otlp_message_pack(const struct otlp_message *message, struct strbuf *out);

struct error *otlp_write(const struct view *view, const struct write_options *options, FILE *out);
