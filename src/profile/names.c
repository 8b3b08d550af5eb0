#include "profile/names.h"

#include "base/alloc.h"

static struct str without_rust_hash(struct str name)
{
	enum { HASH_DIGITS = 16, SUFFIX_LEN = HASH_DIGITS + 3 };
	uint64_t hash;
	struct str suffix = str_skip(name, name.len > SUFFIX_LEN ? name.len - SUFFIX_LEN : name.len);
	if (str_strip_prefix(&suffix, STR("::h")) && str_to_hex(suffix, &hash))
		name.len -= SUFFIX_LEN;
	return name;
}

static struct str without_qualifiers(struct str name)
{
	static const char *const qualifiers[] = {" &&", " &", " noexcept", " volatile", " const"};
	const char *clone = str_ends_with(name, STR("]")) ? str_find(name, STR(" [clone ")) : NULL;
	if (clone)
		name = str_between(name.ptr, clone);
	for (size_t i = 0; i < ARRAY_LEN(qualifiers); i++)
		str_strip_suffix(&name, str_from(qualifiers[i]));
	return name;
}

/* What stands before the parenthesized group that ends `name`; empty if it is unbalanced. */
static struct str before_last_group(struct str name)
{
	for (size_t depth = 0; name.len;) {
		char c = name.ptr[--name.len];
		if (c == ')')
			depth++;
		else if (c == '(' && --depth == 0)
			break;
	}
	return name;
}

struct str name_shorten(struct str name)
{
	name = without_rust_hash(name);
	if (!str_find_char(name, ')'))
		return name;
	struct str bare = without_qualifiers(name);
	if (!str_ends_with(bare, STR(")")))
		return name;
	struct str head = before_last_group(bare);
	if (!head.len || str_equal(head, STR("operator")) || str_ends_with(head, STR("::operator")))
		return name;
	/* A parameter list touches its name: "run (job.py:12)" and "RegExp:(a|b)" have none. */
	return str_find_char(STR(" :.|"), head.ptr[head.len - 1]) ? name : head;
}
