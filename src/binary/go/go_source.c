/* Names from Go's own tables. The binary holds them, since the unwinder needs them too. */
#include "binary/binary.h"
#include "binary/sources.h"

struct go_names {
	struct binary *binary;
	struct function_table functions;
};

/* A file that is missing now may be downloaded later. */
static void *open_go(const struct code_origin *origin)
{
	if (binary_image(origin->binary) && !binary_image(origin->binary)->is_debug_only &&
	    !binary_go_tables(origin->binary))
		return NULL;
	struct go_names *names = xcalloc(1, sizeof *names);
	names->binary = origin->binary;
	return names;
}

static void close_go(void *state)
{
	struct go_names *names = state;
	function_table_deinit(&names->functions);
	free(names);
}

static void look_up(void *state, struct symbol_query *queries, size_t count)
{
	struct go_names *names = state;
	const struct go_tables *go = binary_go_tables(names->binary);
	function_table_forget_answers(&names->functions);
	AUTO_VEC symbol_frame_vec frames = {0};
	for (size_t i = 0; go && i < count; i++) {
		if (queries[i].frame_count)
			continue;
		frames.len = 0;
		go_tables_lookup(go, queries[i].address, &names->functions, &frames);
		if (frames.len)
			function_table_answer(&names->functions, frames.data, frames.len, &queries[i]);
	}
}

const struct symbol_source go_source = {
	.kind = CODE_FILE, .open = open_go, .lookup = look_up, .close = close_go};
