#include "profile/near_names.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/table.h"

enum { WANTED_BYTES = 64, COMPARED_BYTES = 256, BYTES_FOR_EACH_EDIT = 3 };

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest insertions, deletions, replacements and swaps that make `wanted` a part of `name`. */
static size_t edits_to_part(struct str wanted, struct str name)
{
	uint8_t columns[3][WANTED_BYTES + 1] = {0};
	for (size_t i = 0; i <= wanted.len; i++)
		columns[0][i] = (uint8_t)i;
	size_t fewest = wanted.len;
	for (size_t j = 1; j <= name.len; j++) {
		uint8_t *now = columns[j % 3];
		const uint8_t *last = columns[(j + 2) % 3], *older = columns[(j + 1) % 3];
		for (size_t i = 1; i <= wanted.len; i++) {
			int replace = last[i - 1] + !same_letter(wanted.ptr[i - 1], name.ptr[j - 1]);
			int edits = MIN(replace, MIN(last[i], now[i - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(wanted.ptr[i - 1], name.ptr[j - 2]) &&
			    same_letter(wanted.ptr[i - 2], name.ptr[j - 1]))
				edits = MIN(edits, older[i - 2] + 1);
			now[i] = (uint8_t)edits;
		}
		fewest = MIN(fewest, now[wanted.len]);
	}
	return fewest;
}

void near_names_offer(struct near_names *near, struct str name)
{
	struct str wanted = str_head(near->wanted, WANTED_BYTES);
	size_t edits = edits_to_part(wanted, str_head(name, COMPARED_BYTES));
	if (edits > wanted.len / BYTES_FOR_EACH_EDIT)
		return;
	for (size_t i = 0; i < near->count; i++)
		if (str_equal(near->best[i].name, name))
			return;
	struct near_name offered = {name, id_pair((uint32_t)edits, (uint32_t)name.len)};
	size_t at = near->count;
	for (; at > 0 && near->best[at - 1].score > offered.score; at--)
		near->best[at] = near->best[at - 1];
	near->best[at] = offered;
	near->count += near->count < MOST_NEAR_NAMES;
}

void near_names_add_question(struct strbuf *out, const struct near_names *near)
{
	for (size_t i = 0; i < near->count; i++) {
		const char *before = i == 0 ? "; did you mean" : i + 1 < near->count ? "," : " or";
		strbuf_printf(out, "%s '%.*s'%s", before, STR_ARG(near->best[i].name),
			      i + 1 == near->count ? "?" : "");
	}
}
