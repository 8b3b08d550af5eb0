/* From the names that linkers see to the names that people wrote: C++, Rust (legacy and v0) and D. */
#pragma once

#include "base/strbuf.h"

/* The function that a symbol is a piece or a copy of: foo for foo.cold, foo.isra.0, foo.part.0.constprop.1,
 * foo.llvm.123 and foo@@VERSION. */
struct str symbol_base_name(struct str symbol);

bool is_rust_symbol(struct str symbol);

/* If `symbol` is mangled, appends the name of its base, with the parameter list but without a return type or
 * Rust hash, and returns true. Otherwise it appends nothing. Safe on any thread. */
bool demangle(struct str symbol, struct strbuf *out);
