/* A recorder's offer to copy a runtime's frames at each sample, where they are not on the stack. */
#pragma once

#include "base/str.h"

struct prober {
	/* Called when a process turns out to need that, and again for each of its samples that come without.
	 * `settings` are the runtime's own. Until they take effect, the sooner samples are resolved the
	 * better. */
	void (*request)(void *context, int32_t tid, struct str settings);
	void *context;
};
