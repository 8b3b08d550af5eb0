/* `perf script` text, read in rounds: each thread scans one piece, and the pieces are assembled in order. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/bounds.h"
#include "base/parallel.h"
#include "formats/perf_script/assemble.h"

enum { PIECE_BYTES = 2 << 20, SMALLEST_PIECE_BYTES = 128 << 10, MOST_LANES = 16 };

struct lane {
	struct scanner scanner;
	struct built_lines built;
	struct str piece;
};

struct reader {
	struct lane lanes[MOST_LANES];
	size_t lane_count;
	struct script_layout layout;
	struct assembler assembler;
	uint64_t line_count;
	struct stray_lines strays;
};

static void reader_deinit(struct reader *reader)
{
	for (size_t i = 0; i < reader->lane_count; i++) {
		scanner_deinit(&reader->lanes[i].scanner);
		vec_deinit(&reader->lanes[i].built.lines);
	}
	assembler_deinit(&reader->assembler);
}

static void scan_piece(void *context, size_t index)
{
	struct reader *reader = context;
	scanner_run(&reader->lanes[index].scanner, &reader->layout, reader->lanes[index].piece);
}

static void read_round(struct reader *reader, struct str text)
{
	size_t count = MIN(reader->lane_count, text.len / SMALLEST_PIECE_BYTES + 1);
	for (size_t i = 0; i < count; i++) {
		size_t len = i + 1 == count ? text.len : script_last_sample_start(str_head(text, text.len / (count - i)), &reader->layout);
		reader->lanes[i].piece = str_head(text, len);
		text = str_skip(text, len);
	}
	parallel_for(count, scan_piece, reader);
	for (struct lane *lane = reader->lanes; lane < reader->lanes + count; lane++) {
		assembler_add(&reader->assembler, &lane->scanner, &lane->built);
		if (!reader->strays.count)
			reader->strays.first = reader->line_count + lane->scanner.strays.first;
		reader->strays.count += lane->scanner.strays.count;
		reader->line_count += lane->scanner.line_count;
	}
}

/* The last line of the input if it stops short of its end, which shows where frames name their modules. */
static struct str unfinished_line(struct str text, const struct script_layout *layout)
{
	const char *newline = str_find_last_char(text, '\n');
	struct str line = newline ? str_between(newline + 1, str_end(text)) : text, content = str_trim(line);
	bool finished = !layout->has_modules || !content.len || content.ptr[0] == '#' ||
			str_ends_with(content, STR(")")) || script_classify(line) == LINE_SOURCE;
	return finished ? STR("") : line;
}

static void read_last_round(struct reader *reader, const char *path, struct str text)
{
	struct builder *builder = reader->assembler.builder;
	struct str unfinished = unfinished_line(text, &reader->layout);
	size_t samples_before = builder->profile->samples.len;
	read_round(reader, str_head(text, text.len - unfinished.len));
	if (!unfinished.len)
		return;
	builder_warn(builder, "%s: cut short in line %" PRIu64 "; showing what came before", path, reader->line_count + 1);
	if (reader->layout.has_chains && char_is_blank(unfinished.ptr[0]) && builder->profile->samples.len > samples_before)
		assembler_truncate_last(&reader->assembler);
}

static struct error *read_rounds(struct reader *reader, const struct source *source)
{
	for (size_t want = reader->lane_count * PIECE_BYTES; want <= 2 * MAX_LINE_BYTES;) {
		struct str text = str_head(input_peek(source->input, want), want);
		if (text.len < want) {
			read_last_round(reader, source->path, text);
			return NULL;
		}
		text.len = script_last_sample_start(text, &reader->layout);
		if (!text.len)
			want *= 2;
		read_round(reader, text);
		input_skip(source->input, text.len);
	}
	return error_new("%s:%" PRIu64 ": the sample is longer than the limit of %" PRIu64 " MiB", source->path,
			 reader->line_count + 1, MAX_LINE_BYTES >> 20);
}

/* The header of a large machine can fill all that a sniffer sees, so the survey looks past comments. */
static void survey_input(struct input *input, struct reader *reader)
{
	for (struct str line; str_starts_with(input_peek(input, 1), STR("#")) && input_line(input, &line);)
		reader->line_count++;
	script_survey(str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES), &reader->layout);
}

static struct error *read_script(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit)
	struct reader reader = {.lane_count = MIN(parallel_threads(), MOST_LANES),
				.assembler = {.builder = builder, .by_address = source->options->addresses}};
	survey_input(source->input, &reader);
	TRY(read_rounds(&reader, source));
	stray_lines_warn(&reader.strays, builder, source->path, "part of a sample");
	return NULL;
}

static enum fit sniff_script(struct str head)
{
	struct script_layout layout;
	return script_survey(head, &layout);
}

const struct format perf_script_format = {
	.name = "perf-script",
	.description = "the text that perf script prints",
	.sniff = sniff_script,
	.read = read_script,
};
