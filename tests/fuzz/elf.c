/* The input is a binary: its symbols, PLT, unwind index, DWARF and Go tables name addresses across its code.
 */
#include "as_file.h"
#include "binary/binary.h"
#include "fuzz.h"

enum { QUERIES = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct search_paths paths;
	struct binary_request request = {.path = str_from(as_file(data, size))};
	AUTO(binary_destroy) struct binary *binary = binary_create(&paths, &request);
	const struct image *image = binary_image(binary);
	struct symbol_query queries[QUERIES] = {0};
	for (size_t i = 0; image && i < QUERIES; i++) {
		vec_foreach (segment, &image->segments)
			if (segment->executable)
				queries[i].address = segment->address + segment->file_size / QUERIES * i;
		binary_go_frame(binary, queries[i].address, &(struct go_frame){0});
	}
	binary_lookup(binary, queries, QUERIES);
	return 0;
}
