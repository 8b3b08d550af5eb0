/* Programs move their code to huge pages by putting an anonymous copy at the same address. */
#pragma once

#include "resolve/modules/modules.h"

/* Whether an anonymous mapping is such a copy. It then gives the mapping as that of the file. */
bool find_moved_code(struct modules *modules, const struct address_space *space,
		     const struct mapping_event *event, struct mapping *moved);
