#include <inttypes.h>

#include "formats/import.h"
#include "formats/pmcstat/pmcstat.h"
#include "formats/stray_lines.h"

struct node_line {
	size_t depth;
	uint64_t count;
	struct str name, image;
};

struct open_node {
	uint32_t frame;
	uint64_t unclaimed; /* of its count, what no caller has taken so far */
};

struct reader {
	struct builder *builder;
	const char *path;
	uint32_t metric;    /* NO_ID before the first section */
	uint64_t unclaimed; /* of the section's total */
	uint32_t module;
	VEC(struct open_node) open; /* from the sampled function to the last line */
	bool lacks_samples;
	struct stray_lines strays;
};

static void reader_deinit(struct reader *reader)
{
	vec_deinit(&reader->open);
}

/* "@ NAME [TOTAL samples]" */
static bool parse_section(struct str line, struct str *name, uint64_t *total)
{
	line = str_trim(line);
	if (!str_strip_prefix(&line, STR("@ ")) || !str_strip_suffix(&line, STR(" samples]")))
		return false;
	const char *bracket = str_find_last_char(line, '[');
	if (!bracket)
		return false;
	*name = str_trim(str_between(line.ptr, bracket));
	return str_to_u64(str_between(bracket + 1, str_end(line)), total);
}

/* The last one, since the name of a script's function may hold the mark too. */
static const char *find_image_mark(struct str text)
{
	const char *last = NULL;
	for (const char *mark; (mark = str_find(text, STR(PMCSTAT_IMAGE_MARK))); last = mark)
		text = str_between(mark + 1, str_end(text));
	return last;
}

static bool parse_node(struct str line, struct node_line *node)
{
	const char *start = line.ptr;
	struct str share = str_next_word(&line), count = str_next_word(&line);
	*node = (struct node_line){.depth = (size_t)(share.ptr - start), .name = str_trim(line)};
	const char *mark = find_image_mark(node->name);
	if (mark) {
		node->image = str_between(mark + strlen(PMCSTAT_IMAGE_MARK), str_end(node->name));
		node->name = str_between(node->name.ptr, mark);
	}
	return str_ends_with(share, STR("%")) && str_strip_prefix(&count, STR("[")) &&
	       str_strip_suffix(&count, STR("]")) && str_to_u64(count, &node->count) && node->name.len;
}

enum fit pmcstat_sniff(struct str head)
{
	struct str name;
	uint64_t total;
	while (head.len)
		if (parse_section(str_split(&head, '\n'), &name, &total))
			return FIT_CERTAIN;
	return FIT_NONE;
}

/* Adds the chains that end at each node below `depth`, built on `base`. */
static void close_nodes(struct reader *reader, size_t depth, uint32_t base)
{
	for (; reader->open.len > depth; reader->open.len--) {
		uint64_t chains = vec_last(&reader->open).unclaimed;
		if (chains > INT64_MAX)
			builder_fail(reader->builder,
				     error_new("the count %" PRIu64 " is too large", chains));
		struct sample sample = sample_untimed(reader->metric, base, (int64_t)chains);
		if (!sample.weight)
			continue;
		for (size_t i = reader->open.len; i--;)
			sample.stack =
				builder_stack(reader->builder, sample.stack, reader->open.data[i].frame);
		import_sample(reader->builder, sample, 0);
	}
}

static void start_section(struct reader *reader, struct str name, uint64_t total)
{
	close_nodes(reader, 0, EMPTY_STACK);
	reader->lacks_samples |= reader->unclaimed > 0;
	reader->metric = builder_metric(reader->builder, name, STR("samples"), METRIC_COUNTED);
	reader->unclaimed = total;
}

static struct error *add_node(struct reader *reader, const struct node_line *node)
{
	if (node->depth > reader->open.len)
		return error_new("the line is indented by %zu, but there is no line above it with %zu",
				 node->depth, node->depth - 1);
	close_nodes(reader, node->depth, EMPTY_STACK);
	uint64_t *available = node->depth ? &vec_last(&reader->open).unclaimed : &reader->unclaimed;
	if (node->count > *available)
		return error_new("the counts at this depth add up to more than that of %s",
				 node->depth ? "the function that they call" : "the section");
	*available -= node->count;
	if (node->image.len)
		reader->module = str_equal(node->image, STR(UNKNOWN_NAME))
					 ? 0
					 : builder_module(reader->builder, node->image, STR(""));
	struct function function = {.module = reader->module};
	import_symbol(reader->builder, &function, node->name);
	vec_push(&reader->open,
		 (struct open_node){import_frame(reader->builder, function, (struct frame){0}), node->count});
	return NULL;
}

/* pmcstat prints these after the graph, to the same stream if that is standard output. */
static bool is_statistic(struct str line)
{
	line = str_trim(line);
	return str_starts_with(line, STR("#")) || str_equal(line, STR("CONVERSION STATISTICS:"));
}

static struct error *read_line(struct reader *reader, struct str line, uint64_t number)
{
	struct node_line node;
	struct str name;
	uint64_t total;
	if (reader->metric != NO_ID && parse_node(line, &node))
		return error_wrap(add_node(reader, &node), "%s:%" PRIu64, reader->path, number);
	if (parse_section(line, &name, &total))
		start_section(reader, name, total);
	else if (str_trim(line).len && !is_statistic(line))
		stray_lines_add(&reader->strays, number);
	return NULL;
}

/* A last line without its end is taken as whole only if the graph could end with it. */
static bool is_fragment(const struct reader *reader, struct str line)
{
	struct node_line node;
	if (!parse_node(line, &node))
		return !is_statistic(line);
	return reader->unclaimed > (node.depth ? 0 : node.count);
}

struct error *pmcstat_read(const struct source *source, struct builder *builder)
{
	size_t first_sample = builder->profile->samples.len;
	SCOPED(reader_deinit)
	struct reader reader = {.builder = builder, .path = source->path, .metric = NO_ID};
	bool ends_in_fragment = false, lacks_line_end = false;
	for (struct str line; !ends_in_fragment && input_line(source->input, &line);) {
		lacks_line_end = !input_line_was_ended(source->input);
		ends_in_fragment = lacks_line_end && is_fragment(&reader, line);
		if (!ends_in_fragment)
			TRY(read_line(&reader, line, input_line_number(source->input)));
	}
	/* The callers of the lines that are still open may be among what is missing. */
	bool is_cut = ends_in_fragment || reader.unclaimed > 0;
	close_nodes(&reader, 0, is_cut && reader.open.len ? builder_truncated_stack(builder) : EMPTY_STACK);
	if (is_cut || reader.lacks_samples)
		import_warn_cut_short(builder, source->path);
	else if (lacks_line_end)
		builder_warn(builder, "%s: the last line has no end, so the file may be cut short",
			     source->path);
	stray_lines_warn(&reader.strays, builder, source->path, "part of a call graph");
	import_mark_truncated(builder, first_sample);
	return NULL;
}
