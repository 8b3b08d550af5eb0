/* Both views are folded as usual, which sorts their stacks, and the two texts are then merged. */
#include <math.h>

#include "formats/folded/folded.h"
#include "render/report/diff/diff.h"

struct folded_text {
	char *bytes;
	struct str rest;
	struct str stack, count; /* of the present line; the stack is empty at the end */
};

static void next_line(struct folded_text *text)
{
	struct str line = str_split(&text->rest, '\n');
	const char *space = str_find_last_char(line, ' ');
	text->stack = space ? str_between(line.ptr, space) : STR("");
	text->count = space ? str_between(space + 1, str_end(line)) : STR("");
}

static struct error *folded_text_init(struct folded_text *text, const struct view *view,
				      const struct write_options *options)
{
	size_t size = 0;
	FILE *memory = open_memstream(&text->bytes, &size);
	if (!memory)
		alloc_failed();
	struct error *err = folded_write(view, options, memory);
	if (ferror(memory) || fclose(memory) != 0)
		alloc_failed();
	text->rest = (struct str){text->bytes, size};
	next_line(text);
	return err;
}

static void folded_text_deinit(struct folded_text *text)
{
	free(text->bytes);
}

/* Writes the present line's count, times `factor`, and moves on; or writes 0 if this side lacks the stack. */
static void take_count(struct folded_text *text, bool has_stack, long double factor, FILE *out)
{
	if (!has_stack) {
		fputs(" 0", out);
		return;
	}
	if (factor == 1) {
		fprintf(out, " %.*s", STR_ARG(text->count));
	} else {
		long double count = strtold(text->count.ptr, NULL) * factor;
		fprintf(out, " %s",
			cost_text((cost_t)roundl(count * powl(10, FRACTION_DECIMALS)), FRACTION_DECIMALS)
				.digits);
	}
	next_line(text);
}

static long double true_total(const struct view *view)
{
	return (long double)view->total / powl(10, view->decimals);
}

struct error *diff_write_folded(const struct view *before, const struct view *after, bool normalize,
				const struct write_options *options, FILE *out)
{
	SCOPED(folded_text_deinit) struct folded_text earlier = {0}, later = {0};
	TRY(folded_text_init(&earlier, before, options));
	TRY(folded_text_init(&later, after, options));
	long double factor = normalize && before->total ? true_total(after) / true_total(before) : 1;
	while (earlier.stack.len || later.stack.len) {
		int order = !earlier.stack.len ? 1
			    : !later.stack.len ? -1
					       : str_compare(earlier.stack, later.stack);
		struct str stack = order <= 0 ? earlier.stack : later.stack;
		fwrite(stack.ptr, 1, stack.len, out);
		take_count(&earlier, order <= 0, factor, out);
		take_count(&later, order >= 0, 1, out);
		fputc('\n', out);
	}
	return NULL;
}
