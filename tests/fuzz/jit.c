/* The input is a perf map, and also a jitdump file. */
#include "binary/jit/jit_code.h"
#include "fuzz.h"

static void read_both(struct jit_codes *codes, struct str bytes)
{
	struct str unread = bytes;
	perf_map_read(codes, &unread);
	SCOPED(jitdump_reader_deinit) struct jitdump_reader reader = {0};
	error_destroy(jitdump_read(&reader, codes, &bytes));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(jit_codes_deinit) struct jit_codes codes = {0};
	read_both(&codes, (struct str){(const char *)data, size});
	return 0;
}
