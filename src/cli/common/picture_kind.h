/* What the name of an output asks for. */
#pragma once

#include "base/error.h"

enum picture_kind { PICTURE_UNNAMED, PICTURE_SVG, PICTURE_HTML };

/* By the extension, in any case. `path` may be NULL. An image that Cairn cannot write is a usage error, so
 * that X.png never holds anything else. */
struct error *picture_kind_of(const char *path, enum picture_kind *kind);
