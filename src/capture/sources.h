/* The table of event sources. They open in its order, and close in the reverse. */
#pragma once

#include "capture/stream/source.h"

/* Ends with NULL. */
extern const struct event_source *const event_sources[];
