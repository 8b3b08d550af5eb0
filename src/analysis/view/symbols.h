/* Which of a profile's functions a view shows as one symbol, and under what name. */
#pragma once

#include "analysis/view/view.h"

/* Fills the view's `symbols` and `symbol_of_function`. */
void collect_symbols(struct view *view);
