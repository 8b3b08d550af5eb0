/*
 * Flame graphs as SVG: one file that reads as a plain image, and zooms and searches where scripts run.
 *
 * The image has an element for each box that is worth one, and only an outline of the rest. Every box is also
 * in the file as compact data, from which the script in viewer/src/svg draws on zooming.
 */
#pragma once

#include <stdio.h>

#include "analysis/diff/comparison.h"
#include "render/svg/options.h"

/* Errors of `out` are the caller's to check. */
void flame_write(const struct view *view, const struct flame_options *options, FILE *out);

/* Each box has room for the larger of its costs, and the colour of its change. Needs a title. Not `inverted`,
 * nor with ORDER_TIME. */
void flame_write_diff(const struct comparison *comparison, const struct flame_options *options, FILE *out);
