#include "base/cursor.h"

#include <inttypes.h>

struct error *cursor_error(const struct cursor *cursor, const char *doing)
{
	return error_new("%s+0x%" PRIx64 ": %s: runs past the end of its data", cursor->name, cursor->offset,
			 doing);
}
