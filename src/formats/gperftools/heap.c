#include "formats/gperftools/heap.h"

#include <inttypes.h>
#include <math.h>

#include "formats/gperftools/raw_stacks.h"
#include "formats/stray_lines.h"

enum { MOST_LINES_ABOVE = 10 };
enum column { INUSE_OBJECTS, INUSE_SPACE, ALLOC_OBJECTS, ALLOC_SPACE, COLUMN_COUNT };

struct reader {
	struct raw_stacks raw;
	struct stray_lines strays;
	bool has_header, is_jemalloc, is_growth, in_mappings;
	double interval;  /* the mean bytes between samples; 0 if every allocation is there */
	unsigned columns; /* 0 until the totals have been read */
	uint32_t metrics[COLUMN_COUNT];
	double left_over[COLUMN_COUNT];
};

static void reader_deinit(struct reader *reader)
{
	raw_stacks_deinit(&reader->raw);
}

bool heap_text_starts(struct str head, struct str words)
{
	for (int i = 0; i <= MOST_LINES_ABOVE && head.len; i++)
		if (str_starts_with(str_trim(str_split(&head, '\n')), words))
			return true;
	return false;
}

/* Removes "1: 2 [3: 4]". */
static bool strip_counts(struct str *line, int64_t counts[COLUMN_COUNT])
{
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		if (!str_to_i64(str_trim(str_split(line, ":[:]"[i])), &counts[i]))
			return false;
	*line = str_trim(*line);
	return true;
}

/* As in pprof, what was allocated is left out where it says nothing of its own. */
static void make_metrics(struct reader *reader, const int64_t totals[COLUMN_COUNT])
{
	static const char *const names[] = {"inuse_objects", "inuse_space", "alloc_objects", "alloc_space"};
	static const char *const growth_names[] = {"growth_objects", "growth_space"};
	struct builder *builder = reader->raw.builder;
	bool has_allocated = totals[ALLOC_SPACE] && !reader->is_growth &&
			     (totals[ALLOC_SPACE] != totals[INUSE_SPACE] ||
			      totals[ALLOC_OBJECTS] != totals[INUSE_OBJECTS]);
	reader->columns = has_allocated ? COLUMN_COUNT : ALLOC_OBJECTS;
	for (unsigned i = 0; i < reader->columns; i++) {
		reader->metrics[i] =
			builder_metric(builder, str_from((reader->is_growth ? growth_names : names)[i]),
				       i % 2 ? STR("bytes") : STR("count"), METRIC_SAMPLED);
		if (i < ALLOC_OBJECTS && !reader->is_growth)
			builder_metric_traits(builder, reader->metrics[i], METRIC_LEVEL);
	}
	enum column shown = has_allocated && !totals[INUSE_SPACE] ? ALLOC_SPACE : INUSE_SPACE;
	builder->profile->preferred_metric = builder->profile->metrics.data[reader->metrics[shown]].name;
}

/* "heapprofile", "growth", "heap_v2/524288", or "heap/1048576", whose number is twice the interval. */
static void read_kind(struct reader *reader, struct str text)
{
	struct str kind = str_split(&text, '/');
	uint64_t number = 0;
	str_to_u64(str_trim(text), &number);
	reader->has_header = true;
	reader->is_growth = str_starts_with(kind, STR("growth"));
	if (str_ends_with(kind, STR("_v2")))
		reader->interval = (double)number;
	else if (str_equal(kind, STR("heap")))
		reader->interval = (double)number / 2;
}

static bool read_header(struct reader *reader, struct str line)
{
	int64_t totals[COLUMN_COUNT];
	if (str_starts_with(line, JEMALLOC_START)) {
		read_kind(reader, line);
		return reader->is_jemalloc = true;
	}
	if (!str_strip_prefix(&line, GPERFTOOLS_HEAP_START) || !strip_counts(&line, totals))
		return false;
	read_kind(reader, str_trim(str_skip(line, 1)));
	make_metrics(reader, totals);
	return true;
}

/* An allocation of this size was sampled with the probability 1 - exp(-size / interval). */
static double scale_for(const struct reader *reader, int64_t objects, int64_t bytes)
{
	if (reader->interval <= 1 || objects <= 0 || bytes <= 0)
		return 1;
	return -1 / expm1(-(double)bytes / (double)objects / reader->interval);
}

/* pprof cuts off each stack's fraction. jeprof keeps them, so there they are carried to the next stack. */
static struct error *add_samples(struct reader *reader, const int64_t counts[COLUMN_COUNT])
{
	for (unsigned i = 0; i < reader->columns; i++) {
		double scaled = (double)counts[i] * scale_for(reader, counts[i & ~1U], counts[i | 1]) +
				reader->left_over[i];
		if (!(fabs(scaled) < 0x1p62))
			return error_new("the count %" PRId64 " is too large", counts[i]);
		int64_t weight = (int64_t)scaled;
		if (reader->is_jemalloc)
			reader->left_over[i] = scaled - (double)weight;
		if (weight)
			vec_push(&reader->raw.samples,
				 sample_untimed(reader->metrics[i], (uint32_t)reader->raw.stacks.len - 1,
						weight));
	}
	return NULL;
}

/* "@ 0x4011 0x4022" */
static bool read_stack(struct reader *reader, struct str line)
{
	if (!str_strip_prefix(&line, STR("@")))
		return false;
	for (uint64_t address; str_to_hex(str_next_word(&line), &address);)
		vec_push(&reader->raw.addresses, address - 1);
	raw_stacks_end_stack(&reader->raw);
	return true;
}

/* The sum of the threads is "t*". Before the first stack, it gives the totals. */
static struct error *read_jemalloc_line(struct reader *reader, struct str line, bool *fits)
{
	int64_t counts[COLUMN_COUNT];
	*fits = read_stack(reader, line) || str_starts_with(line, STR("f:"));
	if (*fits || line.ptr[0] != 't')
		return NULL;
	bool is_sum = str_equal(str_split(&line, ':'), STR("t*"));
	*fits = strip_counts(&line, counts);
	if (*fits && is_sum && !reader->columns)
		make_metrics(reader, counts);
	return *fits && is_sum && reader->raw.stacks.len ? add_samples(reader, counts) : NULL;
}

static struct error *read_line(struct reader *reader, struct str line, bool *fits)
{
	int64_t counts[COLUMN_COUNT];
	*fits = true;
	if (!line.len || line.ptr[0] == '#')
		return NULL;
	if (!reader->has_header)
		*fits = read_header(reader, line);
	else if (reader->in_mappings)
		raw_stacks_map(&reader->raw, line);
	else if (str_starts_with(line, STR("MAPPED_LIBRARIES:")) ||
		 str_starts_with(line, STR("--- Memory map:")))
		reader->in_mappings = true;
	else if (reader->is_jemalloc)
		return read_jemalloc_line(reader, line, fits);
	else if (strip_counts(&line, counts) && read_stack(reader, line))
		return add_samples(reader, counts);
	else
		*fits = false;
	return NULL;
}

static bool is_allocator(const struct profile *profile, uint32_t frame)
{
	static const char *const names[] = {"malloc",	"calloc",	  "realloc",
					    "memalign", "posix_memalign", "aligned_alloc",
					    "valloc",	"mallocx",	  "rallocx"};
	static const char *const starts[] = {
		"operator new", "tcmalloc::",	"tc_malloc", "tc_calloc", "tc_realloc", "tc_new",
		"tc_memalign",	"MallocHook::", "je_",	     "_rjem_",	  "imalloc",	"prof_backtrace"};
	const struct function *function = function_of_frame(profile, frame);
	struct str name = profile_str(profile, function->name),
		   module = str_from(profile_module_name(profile, function->module));
	bool found =
		str_starts_with(module, STR("libtcmalloc")) || str_starts_with(module, STR("libjemalloc"));
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		found |= str_equal(name, str_from(names[i]));
	for (size_t i = 0; i < ARRAY_LEN(starts); i++)
		found |= str_starts_with(name, str_from(starts[i]));
	return found;
}

/* Memory is charged to the function that asked the allocator for it. */
static void trim_allocator(const struct profile *profile, id_vec *frames)
{
	for (size_t i = 1; i < frames->len; i++)
		if (is_allocator(profile, frames->data[i]) && !is_allocator(profile, frames->data[i - 1]))
			frames->len = i;
}

struct error *heap_text_read(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit) struct reader reader = {.raw = {.source = source, .builder = builder}};
	for (struct str line; input_line(source->input, &line);) {
		uint64_t number = input_line_number(source->input);
		bool fits;
		TRY(error_wrap(read_line(&reader, str_trim(line), &fits), "%s:%" PRIu64, source->path,
			       number));
		if (!fits)
			stray_lines_add(&reader.strays, number);
	}
	if (!reader.columns)
		return error_new("%s: the header of this heap profile is damaged or cut short", source->path);
	stray_lines_warn(&reader.strays, builder, source->path, "counts with a stack");
	return raw_stacks_finish(&reader.raw, trim_allocator);
}
