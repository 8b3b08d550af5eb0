/* The whole text of a flame graph's caution, under its legend. */
#pragma once

#include "analysis/view/view.h"

/* Writes lines that fit `width` from `top` down, with `margin` at each side, and gives their height. */
uint64_t caution_lines_add(struct strbuf *svg, const struct view *view, uint64_t width, uint64_t margin,
			   uint64_t top);
