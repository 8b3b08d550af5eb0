/* Reading the Firefox Profiler's files: see document.h. */
#pragma once

#include "formats/format.h"

enum fit firefox_sniff(struct str head);
struct error *firefox_read(const struct source *source, struct builder *builder);
