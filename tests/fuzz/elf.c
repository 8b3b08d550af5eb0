/* The input is a binary: addresses across its code get their names and their unwind rules. */
#include "as_file.h"
#include "binary/binary.h"
#include "fuzz.h"
#include "resolve/naming/symbolizer.h"
#include "unwind/sources/binary_rules.h"

enum { QUERIES = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct search_paths paths;
	struct binary_request request = {.path = str_from(as_file(data, size))};
	AUTO(binary_destroy) struct binary *binary = binary_create(&paths, &request);
	const struct image *image = binary_image(binary);
	struct symbol_query queries[QUERIES] = {0};
	SCOPED(arena_deinit) struct arena arena = {0};
	for (size_t i = 0; image && i < QUERIES; i++) {
		vec_foreach (segment, &image->segments)
			if (segment->executable)
				queries[i].address = segment->address + segment->file_size / QUERIES * i;
		binary_rule(&x86_64_cpu, binary, queries[i].address, &arena);
	}
	SCOPED(symbolizer_deinit) struct symbolizer symbolizer;
	symbolizer_init_for_binary(&symbolizer, binary);
	symbolizer_lookup(&symbolizer, queries, QUERIES);
	return 0;
}
