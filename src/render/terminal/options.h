/* What the terminal browser shows. */
#pragma once

#include "analysis/annotate/annotation.h"

struct live_source {
	/* Called at the start, when it must give a profile, and then about once a second. Hands over a
	 * profile to show in place of the last, or leaves `fresh` NULL. An error ends the browser. */
	struct error *(*next)(void *context, struct profile **fresh);
	bool (*has_ended)(void *context); /* all that it samples has gone */
	void *context;
};

/* All borrowed. */
struct terminal_options {
	const char *title;
	const struct profile *profile; /* NULL to show `live` */
	struct live_source live;
	struct view_options view;
	struct annotation_options annotation; /* its symbol is not used */
	bool colour;
};
