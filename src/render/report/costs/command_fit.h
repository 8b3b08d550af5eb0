/* Making a command line fit, so that the program and the files that it works on remain. */
#pragma once

#include "base/strbuf.h"

/* Appends at most `columns` of a printable command line. The first to go is the program's folder; then the
 * options, from the last; then the other folders; then the end. "…" marks each gap. */
void command_add_fitted(struct strbuf *out, struct str command, size_t columns);
