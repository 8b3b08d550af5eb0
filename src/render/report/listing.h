/* What `cairn annotate` writes. */
#pragma once

#include "analysis/listing.h"
#include "render/report/sheet.h"

void listing_write(const struct listing *listing, const char *title, const struct report_style *style,
		   FILE *out);
