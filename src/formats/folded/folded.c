#include "formats/folded/folded.h"

#include "formats/folded/shape.h"

const struct format folded_format = {
	.name = "folded",
	.description = "folded stacks, as FlameGraph's stackcollapse scripts write them",
	.sniff = folded_sniff,
	.read = folded_read,
	.write = folded_write,
};
