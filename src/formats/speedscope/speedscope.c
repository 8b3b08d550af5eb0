#include "formats/speedscope/speedscope.h"

#include "base/json_reader.h"

static enum fit sniff(struct str head)
{
	if (json_sniff_key(head, "$schema") == JSON_STRING && str_find(head, STR("speedscope")))
		return FIT_CERTAIN;
	bool has_our_keys = json_sniff_key(head, "profiles") == JSON_ARRAY ||
			    (json_sniff_key(head, "shared") == JSON_OBJECT && !json_sniff_key(head, "meta"));
	return has_our_keys ? FIT_LIKELY : FIT_NONE;
}

const struct format speedscope_format = {
	.name = "speedscope",
	.description = "speedscope's JSON, also from py-spy, pyinstrument and rbspy",
	.sniff = sniff,
	.read = speedscope_read,
	.write = speedscope_write,
};
