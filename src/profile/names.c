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

static bool strip_number(struct str *place, uint64_t *number)
{
	const char *colon = str_find_last_char(*place, ':');
	if (!colon || !str_to_u64(str_between(colon + 1, str_end(*place)), number))
		return false;
	*place = str_between(place->ptr, colon);
	return true;
}

/* "JS:*fib /srv/app.js:3:13", and before Node 20 "LazyCompile:~fib /srv/app.js:3". A getter is "get size". */
static bool parse_v8(struct str written, struct tier_name *parts)
{
	static const char *const tags[] = {
		"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
	size_t tag = 0;
	while (tag < ARRAY_LEN(tags) && !str_strip_prefix(&written, str_from(tags[tag])))
		tag++;
	if (tag == ARRAY_LEN(tags))
		return false;
	while (written.len && str_find_char(STR("~^+*'"), written.ptr[0]))
		written = str_skip(written, 1);
	const char *gap = str_find(written, STR(" /"));
	gap = gap ? gap : str_find_last_char(written, ' ');
	parts->name = gap ? str_between(written.ptr, gap) : written;
	parts->file = gap ? str_between(gap + 1, str_end(written)) : STR("");
	for (uint64_t number; strip_number(&parts->file, &number);)
		parts->line = (uint32_t)number;
	if (!parts->name.len)
		parts->name = STR(ANONYMOUS_NAME);
	return true;
}

/* "py::Parser.feed:/srv/parse.py" */
static bool parse_python(struct str written, struct tier_name *parts)
{
	if (!str_strip_prefix(&written, STR("py::")))
		return false;
	parts->name = str_split(&written, ':');
	parts->file = written;
	return parts->name.len;
}

/* "long com.example.Main.run(int, java.lang.String)" */
static bool parse_java(struct str written, struct tier_name *parts)
{
	if (!str_ends_with(written, STR(")")))
		return false;
	parts->name = str_split(&written, '(');
	struct str type = str_split(&parts->name, ' ');
	return type.len && str_find_char(parts->name, '.') && !str_find_char(parts->name, ' ') &&
	       !str_find_char(parts->name, ':') && !str_find_char(type, ':');
}

bool tier_name_parse(struct str written, struct tier_name *parts)
{
	*parts = (struct tier_name){0};
	return parse_v8(written, parts) || parse_python(written, parts) || parse_java(written, parts);
}
