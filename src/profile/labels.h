/* Reading a profile's labels. builder.h makes them. */
#pragma once

#include "base/strbuf.h"
#include "profile/profile.h"

/* The first label of a set with this name, which is a string of the profile; or NULL. */
static inline const struct label *label_find(const struct profile *profile, uint32_t set, uint32_t name)
{
	const struct label_set *run = &profile->label_sets.data[set];
	for (uint32_t i = run->first; i < run->first + run->len; i++)
		if (profile->labels.data[i].name == name)
			return &profile->labels.data[i];
	return NULL;
}

/* The string for a label's name, or NO_ID, which no label has. */
static inline uint32_t label_name(const struct profile *profile, const char *name)
{
	return strset_find(&profile->strings, str_from(name));
}

/* Only for a label that is not LABEL_TEXT. */
static inline cost_t label_as_number(const struct label *label)
{
	return label->kind == LABEL_UNSIGNED ? (cost_t)(uint64_t)label->number : label->number;
}

/* Its text, or its number in decimal. */
void label_add_value(struct strbuf *out, const struct profile *profile, const struct label *label);
/* Appends each name once, as strings, in order of first use. */
void label_list_names(const struct profile *profile, id_vec *names);
