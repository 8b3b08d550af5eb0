/* Regular expressions (PCRE2), as users give them. A pattern is for one thread at a time. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct pattern;

/* A wrong expression is a usage error. */
struct error *pattern_create(const char *expression, struct pattern **result);
void pattern_destroy(struct pattern *pattern);
DEFINE_AUTO(pattern_destroy, struct pattern *)

/* Whether it matches anywhere in `text`. A failure, such as the match limit, sticks: nothing matches from
 * then on, so a caller ends with pattern_check(). */
bool pattern_matches(struct pattern *pattern, struct str text);
/* The failure of any match so far. Accepts NULL. */
struct error *pattern_check(const struct pattern *pattern);
