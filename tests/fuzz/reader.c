/* Built once for each format, as FORMAT: sniffs and reads the bytes, and computes and exports what they gave.
 */
#include "fuzz.h"

#include "analysis/cost_table.h"
#include "formats/format.h"

extern const struct format FORMAT;

static void use(const struct profile *profile)
{
	static FILE *nowhere;
	if (!nowhere)
		nowhere = fopen("/dev/null", "w");
	AUTO(view_destroy) struct view *view = NULL;
	AUTO(error_destroy) struct error *err = view_create(profile, &(struct view_options){0}, &view);
	if (err)
		return;
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, BY_FUNCTION, false);
	for (const struct format *const *format = formats; *format; format++)
		if ((*format)->write)
			error_destroy((*format)->write(view, &(struct write_options){0}, nowhere));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* The inputs name files at random; none of this machine's should be opened for them. */
	static const struct read_options options = {.paths = {.sysroot = "/nonexistent"}};
	AUTO(input_destroy)
	struct input *input = input_from_memory("input", (struct str){(const char *)data, size});
	if (FORMAT.sniff(str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES)) == FIT_NONE)
		return 0;
	SCOPED(builder_deinit) struct builder builder;
	builder_init(&builder);
	AUTO(error_destroy)
	struct error *err = FORMAT.read(&(struct source){"input", input, &options}, &builder);
	AUTO(profile_destroy) struct profile *profile = NULL;
	if (!err)
		error_destroy(builder_finish(&builder, &profile));
	if (profile)
		use(profile);
	return 0;
}
