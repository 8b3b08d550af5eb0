#include "cli/common/picture_kind.h"

#include <string.h>
#include <strings.h>

struct error *picture_kind_of(const char *path, enum picture_kind *kind)
{
	static const char *const others[] = {".png",  ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp",
					     ".tiff", ".tif", ".pdf",  ".ps",  ".eps",	".svgz"};
	const char *dot = path ? strrchr(path, '.') : NULL, *extension = dot ? dot : "";
	*kind = PICTURE_UNNAMED;
	if (strcasecmp(extension, ".svg") == 0)
		*kind = PICTURE_SVG;
	else if (strcasecmp(extension, ".html") == 0 || strcasecmp(extension, ".htm") == 0)
		*kind = PICTURE_HTML;
	for (size_t i = 0; i < ARRAY_LEN(others); i++)
		if (strcasecmp(extension, others[i]) == 0)
			return error_usage(
				"cannot write %s: pictures are .svg or .html\n"
				"For a PNG or PDF, convert the SVG, as with 'rsvg-convert X.svg -o X.png'.",
				path);
	return NULL;
}
