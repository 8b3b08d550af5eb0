#pragma once

#include "formats/format.h"

/* Adds the builder's ids of the metrics that the file lists to `metrics`, unless that is NULL. */
struct error *cairn_read(const struct source *source, struct builder *builder, id_vec *metrics);
