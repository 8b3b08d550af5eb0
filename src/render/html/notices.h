/* What a page tells its reader before they trust the figures. */
#pragma once

#include "analysis/view/view.h"
#include "base/json_writer.h"

/* Adds a string for each notice to the open array, each after `prefix`. */
void notices_write(struct json_writer *json, const struct view *view, const char *prefix);
/* Adds a string for each option that kept data out of the page, as it would be typed. */
void notices_write_filters(struct json_writer *json, const struct view *view);
