#include "render/search.h"

#include "base/strbuf.h"

static bool is_expression(const char *query)
{
	/* These are parts of C++ names, and the dialects of regular expressions disagree on them. */
	static const char *const signs_of_names[] = {"()", "[]", "++", "*+"};
	for (size_t i = 0; i < ARRAY_LEN(signs_of_names); i++)
		if (strstr(query, signs_of_names[i]))
			return false;
	AUTO(pattern_destroy) struct pattern *trial = NULL;
	AUTO(error_destroy) struct error *err = pattern_create(query, &trial);
	return !err;
}

struct pattern *search_pattern_create(const char *query)
{
	SCOPED(strbuf_deinit) struct strbuf expression = {0};
	strbuf_add(&expression, strpbrk(query, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") ? STR("") : STR("(?i)"));
	for (const char *c = query; *c; c++)
		strbuf_printf(&expression, strchr("\\^$.|?*+()[]{}", *c) ? "\\%c" : "%c", *c);
	if (is_expression(query))
		strbuf_printf(&expression, "|%s", query);
	struct pattern *pattern = NULL;
	error_destroy(pattern_create(strbuf_cstr(&expression), &pattern));
	if (!pattern) /* The query is not UTF-8, as every name is. */
		error_destroy(pattern_create("(*FAIL)", &pattern));
	return pattern;
}
