#include "base/cost.h"

#include <stdint.h>
#include <string.h>

struct cost_text cost_text(cost_t cost, unsigned decimals)
{
	struct cost_text text;
	char *end = text.digits + sizeof text.digits - 1, *at = end;
	*end = '\0';
	unsigned __int128 rest = (unsigned __int128)cost_abs(cost);
	for (unsigned place = 0; rest || place <= decimals; place++) {
		unsigned __int128 tens = rest >> 64 ? rest / 10 : (uint64_t)rest / 10;
		unsigned digit = (unsigned)(rest - tens * 10);
		rest = tens;
		if (place == decimals && at != end)
			*--at = '.';
		if (digit || at != end || place >= decimals)
			*--at = (char)('0' + digit);
	}
	if (cost < 0)
		*--at = '-';
	memmove(text.digits, at, (size_t)(end - at) + 1);
	return text;
}
