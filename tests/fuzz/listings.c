/* The input is a copy of /proc/kallsyms, and also a listing by nm. */
#include "as_file.h"
#include "binary/kernel/kernel.h"
#include "formats/ctf/names/symbol_files.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct search_paths paths = {.kallsyms = as_file(data, size)};
	struct symbol_query queries[] = {
		{.address = 0x401000}, {.address = 0xffffffff81000100}, {.address = UINT64_MAX}};
	struct kernel_request request = {.anchor = STR("_text"), .anchor_address = 0xffffffff81000000};
	AUTO(kernel_symbols_destroy) struct kernel_symbols *kernel = NULL;
	error_destroy(kernel_symbols_create(&paths, &request, &kernel));
	if (kernel)
		kernel_symbols_lookup(kernel, queries, ARRAY_LEN(queries));
#if CAIRN_CTF
	SCOPED(symbol_file_deinit) struct symbol_file listing;
	AUTO(error_destroy) struct error *err = symbol_file_init(&listing, paths.kallsyms);
	if (!err)
		symbol_file_find(&listing, queries[0].address);
#endif
	return 0;
}
