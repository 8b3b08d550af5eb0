/* What a profile holds and how far it can be trusted: `cairn info`, and the last words of `cairn record`. */
#pragma once

#include <stdio.h>

#include "analysis/view/view.h"

void summary_write_text(const struct view *view, FILE *out);
void summary_write_json(const struct view *view, FILE *out);
/* A few lines: samples, stacks, what went missing, and the top functions. */
void summary_write_brief(const struct view *view, FILE *out);
