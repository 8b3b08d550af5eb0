/* Function names as views show them. */
#pragma once

#include "base/str.h"

/* A demangled name without its parameter list, qualifiers, clone note or Rust hash. Parentheses that
 * belong to the name stay: operator(), (anonymous namespace), template arguments, Go's (*T).f. */
struct str name_shorten(struct str name);
