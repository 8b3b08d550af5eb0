/* How to get the symbols or debug information that a binary lacks. That depends on where it came from. */
#pragma once

#include "base/strbuf.h"

/* Appends one line of advice. It looks at the package databases of this machine, which takes some
 * milliseconds. */
void remedy_for_debug_info(struct strbuf *out, const char *path, bool has_symbols);
