/* The browser of `cairn top`, on the terminal of standard output. It needs a UTF-8 locale. */
#pragma once

#include "render/terminal/options.h"

/* Returns when the user quits, with the terminal as it was. */
struct error *terminal_browse(const struct terminal_options *options);
