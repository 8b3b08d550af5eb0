/* How far chance may have put a figure of a sampled heap from the truth. */
#pragma once

#include "analysis/view/view.h"

/* Two standard deviations of the view's total, in its unit. 0 if every allocation was recorded, or the metric
 * is not of the heap. */
double heap_margin(const struct view *view);
