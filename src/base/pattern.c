#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
	pcre2_code *code;
	pcre2_match_data *match;
	char *expression;
	int failure; /* PCRE2's code, or 0 */
};

struct error *pattern_create(const char *expression, struct pattern **result)
{
	int reason;
	PCRE2_SIZE offset;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED,
					 PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &reason, &offset, NULL);
	if (!code) {
		PCRE2_UCHAR message[256];
		pcre2_get_error_message(reason, message, sizeof message);
		return error_usage("'%s' is not a regular expression: %s at character %zu", expression,
				   (const char *)message, offset + 1);
	}
	*result = xmalloc(sizeof **result);
	**result = (struct pattern){code, pcre2_match_data_create(1, NULL), xstrdup(expression), 0};
	return NULL;
}

void pattern_destroy(struct pattern *pattern)
{
	if (!pattern)
		return;
	pcre2_match_data_free(pattern->match);
	pcre2_code_free(pattern->code);
	free(pattern->expression);
	free(pattern);
}

bool pattern_matches(struct pattern *pattern, struct str text)
{
	if (pattern->failure)
		return false;
	int outcome = pcre2_match(pattern->code, (PCRE2_SPTR)text.ptr, text.len, 0, 0, pattern->match, NULL);
	if (outcome < 0 && outcome != PCRE2_ERROR_NOMATCH)
		pattern->failure = outcome;
	return outcome >= 0;
}

struct error *pattern_check(const struct pattern *pattern)
{
	if (!pattern || !pattern->failure)
		return NULL;
	PCRE2_UCHAR message[256];
	pcre2_get_error_message(pattern->failure, message, sizeof message);
	return error_usage("'%s' is too costly to match (%s); avoid a repeat within a repeat, as in (a+)+",
			   pattern->expression, (const char *)message);
}
