/* The tables that all profiles of one OTLP message share. Equal entries are kept once, as the schema asks. */
#pragma once

#include "analysis/view/view.h"

/* Their field numbers, less one. */
enum otlp_table {
	OTLP_MAPPINGS,
	OTLP_LOCATIONS,
	OTLP_FUNCTIONS,
	OTLP_LINKS,
	OTLP_STRINGS,
	OTLP_ATTRIBUTES,
	OTLP_STACKS,
	OTLP_TABLE_COUNT
};

struct otlp_dictionary {
	struct strset tables[OTLP_TABLE_COUNT]; /* of packed entries */
	struct strbuf scratch;
};

void otlp_dictionary_init(struct otlp_dictionary *dictionary);
void otlp_dictionary_deinit(struct otlp_dictionary *dictionary);
void otlp_dictionary_pack(const struct otlp_dictionary *dictionary, struct strbuf *out);

/* Each gives the entry's position. */
int32_t otlp_text(struct otlp_dictionary *dictionary, struct str text);
int32_t otlp_text_attribute(struct otlp_dictionary *dictionary, struct str key, struct str text);
int32_t otlp_number_attribute(struct otlp_dictionary *dictionary, struct str key, int64_t number,
			      struct str unit);

/* Enters the stacks of one view. */
struct otlp_stacks {
	struct otlp_dictionary *dictionary;
	const struct view *view;
	struct placement_of_stack *placements;
};

void otlp_stacks_init(struct otlp_stacks *stacks, struct otlp_dictionary *dictionary,
		      const struct view *view);
void otlp_stacks_deinit(struct otlp_stacks *stacks);
int32_t otlp_stack(struct otlp_stacks *stacks, uint32_t id);
