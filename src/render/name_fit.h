/* Making a long name fit, by giving up its least telling parts first. */
#pragma once

#include "base/strbuf.h"

/* Appends at most `columns` of a printable name. The first to go are the contents of template and parameter
 * lists, innermost first; then namespaces or folders, from the left; then the end. "…" marks each gap. */
void name_add_fitted(struct strbuf *out, struct str name, size_t columns);
