#include "runtimes/cpython/scopes.h"

#define DEEPEST_SCOPE 100 /* CPython allows no more levels of indentation */

void python_scopes_deinit(struct python_scopes *scopes)
{
	vec_deinit(&scopes->all);
	strbuf_deinit(&scopes->names);
}

/* `rest` starts with the opening quote. */
static struct str skip_string(struct str rest)
{
	bool is_long = rest.len > 2 && rest.ptr[1] == rest.ptr[0] && rest.ptr[2] == rest.ptr[0];
	struct str quote = str_head(rest, is_long ? 3 : 1);
	for (rest = str_skip(rest, quote.len); rest.len && !str_strip_prefix(&rest, quote);)
		rest = str_skip(rest, rest.ptr[0] == '\\' ? 2 : 1);
	return rest;
}

/* A statement runs on over the ends of lines within brackets and strings, and after a backslash. */
static struct str skip_statement(struct str rest)
{
	for (int depth = 0; rest.len;) {
		char c = rest.ptr[0];
		if (c == '"' || c == '\'') {
			rest = skip_string(rest);
			continue;
		}
		if (c == '#') {
			str_split(&rest, '\n');
		} else if (!str_strip_prefix(&rest, STR("\\\r\n"))) {
			depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
			rest = str_skip(rest, c == '\\' ? 2 : 1);
		}
		if ((c == '\n' || c == '#') && depth <= 0)
			break;
	}
	return rest;
}

static uint32_t count_lines(struct str text)
{
	uint32_t count = 0;
	for (size_t i = 0; i < text.len; i++)
		count += text.ptr[i] == '\n';
	return count;
}

static bool take_heading(struct python_scopes *scopes, struct str statement, struct python_scope *scope)
{
	struct str keyword = str_next_word(&statement);
	if (str_equal(keyword, STR("async")))
		keyword = str_next_word(&statement);
	scope->is_class = str_equal(keyword, STR("class"));
	if (!scope->is_class && !str_equal(keyword, STR("def")))
		return false;
	struct str name = str_next_word(&statement);
	name = str_split(&name, '(');
	name = str_split(&name, ':');
	scope->name_at = (uint32_t)scopes->names.len;
	scope->name_len = (uint32_t)name.len;
	strbuf_add(&scopes->names, name);
	return true;
}

void python_scopes_parse(struct python_scopes *scopes, struct str source)
{
	str_strip_prefix(&source, STR("\xef\xbb\xbf"));
	uint32_t line = 1, open = NO_ID;
	for (struct str rest; source.len; source = rest) {
		rest = skip_statement(source);
		struct str whole = str_head(source, source.len - rest.len), statement = str_trim(whole);
		struct python_scope scope = {.first_line = line, .end_line = UINT32_MAX};
		scope.body_line = line += count_lines(whole);
		if (!statement.len || statement.ptr[0] == '#')
			continue;
		scope.indent = (uint32_t)(statement.ptr - whole.ptr);
		for (; open != NO_ID && scopes->all.data[open].indent >= scope.indent;
		     open = scopes->all.data[open].parent)
			scopes->all.data[open].end_line = scope.first_line;
		scope.parent = open;
		if (take_heading(scopes, statement, &scope))
			open = (uint32_t)vec_push(&scopes->all, scope);
	}
}

static struct str name_of(const struct python_scopes *scopes, const struct python_scope *scope)
{
	return str_head(str_skip(strbuf_str(&scopes->names), scope->name_at), scope->name_len);
}

/* A definition's code object starts at its first decorator. Others, such as <lambda>, are within a body. */
static uint32_t enclosing_scope(const struct python_scopes *scopes, uint32_t line, struct str name)
{
	const struct python_scope *all = scopes->all.data;
	uint32_t next = (uint32_t)PARTITION_POINT(i, scopes->all.len, all[i].first_line < line);
	if (!str_starts_with(name, STR("<")))
		return next < scopes->all.len && str_equal(name_of(scopes, &all[next]), name)
			       ? all[next].parent
			       : NO_ID;
	uint32_t scope = next - 1;
	while (scope != NO_ID && (line < all[scope].body_line || line >= all[scope].end_line))
		scope = all[scope].parent;
	return scope;
}

void python_scopes_add_prefix(const struct python_scopes *scopes, uint32_t line, struct str name,
			      struct strbuf *text)
{
	const struct python_scope *path[DEEPEST_SCOPE];
	size_t depth = 0;
	for (uint32_t id = enclosing_scope(scopes, line, name); id != NO_ID && depth < DEEPEST_SCOPE;
	     id = scopes->all.data[id].parent)
		path[depth++] = &scopes->all.data[id];
	while (depth--) {
		strbuf_add(text, name_of(scopes, path[depth]));
		strbuf_add(text, path[depth]->is_class ? STR(".") : STR(".<locals>."));
	}
}
