#include "support.h"

#include "base/table.h"

void assert_ok(struct error *err)
{
	if (err)
		fail_msg("unexpected error: %s", err->message);
}

void assert_fails(struct error *err, const char *part)
{
	if (!err || !strstr(err->message, part))
		fail_msg("expected an error with \"%s\", got: %s", part, err ? err->message : "success");
	error_destroy(err);
}

void assert_str(struct str actual, const char *expected)
{
	AUTO(free) char *text = xstrndup(actual.ptr, actual.len);
	assert_string_equal(text, expected);
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	return hash_pair(++*seed, 1) % bound;
}
