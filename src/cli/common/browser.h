/* Showing a profile in the user's browser. */
#pragma once

#include "cli/common/profiles.h"
#include "render/html.h"

/* Writes the view's page to a new private file in the temporary folder, prints the file's path on
 * `path_stream` and, if there is a display, starts the browser on it without waiting for it. */
struct error *browser_show_view(const struct view *view, const struct html_options *options,
				FILE *path_stream);
/* The same for the whole of the profile at `path`. It prints nothing on standard output. */
struct error *browser_show_file(const char *path);
