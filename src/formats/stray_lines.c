#include "formats/stray_lines.h"

#include <inttypes.h>

void stray_lines_warn(const struct stray_lines *strays, struct builder *builder, const char *path,
		      const char *expected)
{
	if (strays->count == 1)
		builder_warn(builder, "%s: skipped 1 line that is not %s, at line %" PRIu64, path, expected,
			     strays->first);
	else if (strays->count)
		builder_warn(builder,
			     "%s: skipped %" PRIu64 " lines that are not %s, the first at line %" PRIu64,
			     path, strays->count, expected, strays->first);
}
