/* Making a long name fit, by giving up its least telling parts first. viewer/src/rules/names.ts is the same
 * rule, and tests/rules.tsv holds both to the same examples. */
#pragma once

#include "base/strbuf.h"

/* Appends at most `columns` of a printable name. The first to go are the contents of template and parameter
 * lists, innermost first; then a place after the name; then namespaces or folders, from the left; then the
 * end of the class; then the class; then the end of the name itself. */
void name_add_fitted(struct strbuf *out, struct str name, size_t columns);

/* For a sentence, not a name: as much of its start as fits, and "…" if that is not all. */
void text_add_cut(struct strbuf *out, struct str text, size_t columns);
