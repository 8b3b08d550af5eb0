/* What a search box finds. viewer/src/rules/search.ts is the same rule, and tests/rules.tsv holds both to the
 * same examples. */
#pragma once

#include "base/pattern.h"

/* Matches the names that contain the query as it stands, so that any name can be pasted, and those that it
 * matches as a regular expression, if it is one. Case counts only if the query has a capital. */
NEVER_NULL struct pattern *search_pattern_create(const char *query);
