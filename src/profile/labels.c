#include "profile/labels.h"

void label_add_value(struct strbuf *out, const struct profile *profile, const struct label *label)
{
	if (label->kind == LABEL_TEXT)
		strbuf_add(out, profile_str(profile, label->text));
	else
		strbuf_add(out, str_from(cost_text(label_as_number(label), 0).digits));
}

void label_list_names(const struct profile *profile, id_vec *names)
{
	AUTO(free) bool *is_listed = xcalloc(profile->strings.items.len, sizeof *is_listed);
	vec_foreach (label, &profile->labels) {
		if (!is_listed[label->name])
			vec_push(names, label->name);
		is_listed[label->name] = true;
	}
}
