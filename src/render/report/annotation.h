/* What `cairn annotate` writes. */
#pragma once

#include "analysis/annotate/annotation.h"
#include "render/report/sheet.h"

void annotation_write(const struct annotation *annotation, const char *title,
		      const struct report_style *style, FILE *out);
