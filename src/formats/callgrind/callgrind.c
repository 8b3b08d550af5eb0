#include "formats/callgrind/callgrind.h"

static enum fit sniff(struct str head)
{
	bool has_events = false, has_more = false;
	while (head.len) {
		struct str line = str_split(&head, '\n');
		if (str_starts_with(line, STR("# callgrind format")))
			return FIT_CERTAIN;
		has_events |= str_starts_with(line, STR("events:"));
		has_more |= str_starts_with(line, STR("fn=")) || str_starts_with(line, STR("summary:")) ||
			    str_starts_with(line, STR("positions:"));
	}
	return has_events && has_more ? FIT_CERTAIN : FIT_NONE;
}

const struct format callgrind_format = {
	.name = "callgrind",
	.description = "KCachegrind's format, from Valgrind, pmcstat -F and Xdebug",
	.sniff = sniff,
	.read = callgrind_read,
	.writes_all_metrics = true,
	.write = callgrind_write,
};
