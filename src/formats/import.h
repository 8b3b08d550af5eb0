/* What the readers of other tools' profiles share. */
#pragma once

#include "formats/format.h"
#include "profile/building/builder.h"

static inline uint32_t line_or_zero(int64_t line)
{
	return line > 0 && line < INT32_MAX ? (uint32_t)line : 0;
}

/* Gives `function` this name, demangled if it is mangled. */
void import_symbol(struct builder *builder, struct function *function, struct str symbol);
/* `frame` in `function`. The name "[truncated]" gives the marker, and the module tells if it is the kernel.
 */
uint32_t import_frame(struct builder *builder, struct function function, struct frame frame);
/* For the formats that know source files but no binaries; `name` and `file` are strings. The file stands in
 * for the module, so that functions with one name in different files stay apart. */
uint32_t import_script_frame(struct builder *builder, uint32_t name, uint32_t file, uint32_t line);

/* Adds a sample whose weight has 0 or FRACTION_DECIMALS `decimals`, whichever its metric has so far. */
void import_sample(struct builder *builder, struct sample sample, unsigned decimals);
/* Marks as cut the samples from `first_sample` on whose stack starts with the marker. */
void import_mark_truncated(struct builder *builder, size_t first_sample);

/* For the addresses in a file that was recorded on `machine`. The caller destroys it. */
NEVER_NULL struct resolver *import_resolver(struct builder *builder, const struct read_options *options,
					    uint16_t machine);
/* For a binary that the input knows by its path alone. */
void import_warn_if_rebuilt(const struct source *source, struct str binary, struct builder *builder);

/* Like input_peek_all(), but a compressed stream that ends early gives its start; the loader tells of that.
 */
struct error *import_whole_input(struct input *input, struct str *bytes);
void import_warn_cut_short(struct builder *builder, const char *path);
