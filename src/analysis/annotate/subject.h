/* From what the user named, or did not, to what is annotated. */
#pragma once

#include "analysis/annotate/annotation.h"

/* Sets the symbol or the file of `options`. `name` is a function's name, the end of a source file's path or a
 * pattern, in that order; NULL is the function with most self cost. A remark on the choice goes to `note`. */
struct error *annotation_choose(const struct view *view, const char *name, struct strbuf *note,
				struct annotation_options *options);
