/* Built once for each format, as FORMAT. */
#include "fuzz.h"
#include "reading.h"

extern const struct format FORMAT;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(input_destroy)
	struct input *input = input_from_memory("input", (struct str){(const char *)data, size});
	if (FORMAT.sniff(str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES)) != FIT_NONE)
		read_and_use(&FORMAT, "input", input);
	return 0;
}
