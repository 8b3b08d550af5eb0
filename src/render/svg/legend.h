/* What the colours mean, below the graph. */
#pragma once

#include "render/svg/layout.h"

void legend_add(struct strbuf *svg, const struct layout *layout);
