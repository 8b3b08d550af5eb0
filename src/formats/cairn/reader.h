#pragma once

#include "formats/format.h"

struct error *cairn_read(const struct source *source, struct builder *builder);
