/* Each run is folded as usual, which sorts its stacks, and the texts are then merged. */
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

typedef VEC(struct folded_text) text_vec;

static void texts_deinit(text_vec *texts)
{
	vec_foreach (text, texts)
		free(text->bytes);
	vec_deinit(texts);
}

/* Writes the sum of these texts' counts for the stack, times `factor`, and moves on those that have it. */
static void take_counts(struct folded_text *texts, size_t count, struct str stack, long double factor,
			FILE *out)
{
	long double sum = 0;
	struct str verbatim = STR("0"); /* keeps every digit of a huge count */
	for (struct folded_text *text = texts; text < texts + count; text++) {
		if (!str_equal(text->stack, stack))
			continue;
		verbatim = text->count;
		sum += strtold(text->count.ptr, NULL);
		next_line(text);
	}
	if (count == 1 && factor == 1)
		fprintf(out, " %.*s", STR_ARG(verbatim));
	else
		fprintf(out, " %s",
			cost_text((cost_t)roundl(sum * factor * FRACTION_SCALE), FRACTION_DECIMALS).digits);
}

static long double true_total(const struct view *view)
{
	return (long double)view->total / powl(10, view->decimals);
}

/* Empty when all have ended. */
static struct str first_stack(const text_vec *texts)
{
	struct str first = STR("");
	vec_foreach (text, texts)
		if (text->stack.len && (!first.len || str_compare(text->stack, first) < 0))
			first = text->stack;
	return first;
}

struct error *diff_write_folded(const struct comparison *comparison, const struct write_options *options,
				FILE *out)
{
	SCOPED(texts_deinit) text_vec texts = {0};
	vec_foreach (run, &comparison->runs) {
		vec_push(&texts, (struct folded_text){0});
		TRY(folded_text_init(&vec_last(&texts), run->view, options));
	}
	const struct view *before = &comparison->sides[BEFORE], *after = &comparison->sides[AFTER];
	const size_t *counts = comparison->counts;
	long double factor =
		comparison->normalize && before->total ? true_total(after) / true_total(before) : 1;
	for (struct str stack; (stack = first_stack(&texts)).len; fputc('\n', out)) {
		fwrite(stack.ptr, 1, stack.len, out);
		take_counts(texts.data, counts[BEFORE], stack, factor / (long double)counts[BEFORE], out);
		take_counts(texts.data + counts[BEFORE], counts[AFTER], stack, 1 / (long double)counts[AFTER],
			    out);
	}
	return NULL;
}
