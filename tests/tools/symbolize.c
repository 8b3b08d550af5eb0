/*
 * symbolize BINARY [DEBUG_DIR] < ADDRESSES
 *
 * Prints a line for each hexadecimal address: its frames, outermost first and separated by tabs, each as
 * name|linkage name|file|line. An address without a name gives ?FUNCTION_START. The module's state and its
 * warnings go to standard error.
 */
#include <inttypes.h>
#include <stdio.h>

#include "binary/binary.h"
#include "profile/vocabulary.h"
#include "resolve/naming/symbolizer.h"

static void print_answer(const struct symbol_query *query)
{
	for (size_t i = 0; i < query->frame_count; i++) {
		const struct symbol_frame *frame = &query->frames[i];
		printf("%s%s|%s|%s|%u", i ? "\t" : "", frame->name, frame->linkage_name, frame->file,
		       frame->line);
	}
	if (!query->frame_count)
		printf("?%" PRIx64, query->function_start);
	putchar('\n');
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	AUTO_VEC VEC(struct symbol_query) queries = {0};
	for (uint64_t address; scanf("%" SCNx64, &address) == 1;)
		vec_push(&queries, (struct symbol_query){.address = address});

	struct search_paths paths = {.debug_dirs = {(const char **)argv + 2, (size_t)argc - 2, 0}};
	AUTO(binary_destroy)
	struct binary *binary = binary_create(&paths, &(struct binary_request){.path = str_from(argv[1])});
	binary_download(binary, (struct progress){0});
	SCOPED(symbolizer_deinit) struct symbolizer symbolizer;
	symbolizer_init_for_binary(&symbolizer, binary);
	symbolizer_lookup(&symbolizer, queries.data, queries.len);
	vec_foreach (query, &queries)
		print_answer(query);
	fprintf(stderr, "%s\n", module_state_terms[binary_state(binary)].key);
	vec_foreach (warning, &binary_warnings(binary)->items)
		fprintf(stderr, "%s\n", warning->ptr);
	return 0;
}
