/* From what the user typed to functions of a view. */
#pragma once

#include "analysis/view/view.h"

/* Sets matches[symbol] for each function whose name is `expression` or matches it, and says whether any did.
 */
struct error *match_functions(const struct view *view, const char *expression, bool *matches, bool *found);
/* Appends "'EXPRESSION' matches no function", and near names if there are any. */
void add_no_match(struct strbuf *out, const struct view *view, const char *expression);

/* The function of this name, or failing that one that matches it as a pattern. Among several it takes the
 * costliest, and appends a remark on the others to `note`. */
struct error *find_function(const struct view *view, const char *name, struct strbuf *note, uint32_t *symbol);
