/*
 * `perf script` text. Each thread takes the next piece of the input, scans it, and adds the result to the
 * profile in its turn. Until that comes, it scans further pieces. So reading, scanning and assembling
 * overlap, and the order stays that of the text.
 */
#include <inttypes.h>
#include <pthread.h>
#include <sys/param.h>

#include "base/bounds.h"
#include "base/parallel.h"
#include "formats/perf_script/assemble.h"
#include "formats/perf_script/write.h"

enum { PIECE_BYTES = 1 << 20, MOST_THREADS = 8, MOST_HELD = 4 /* pieces, by each thread */ };

struct piece {
	struct str text;
	struct str unfinished; /* a line after the text, at which the input stops */
	size_t number;
	struct strbuf copy; /* of the text, since the bytes of a stream last only until the next peek */
	struct scan scan;
};

struct reader {
	const struct source *source;
	struct script_layout layout;

	pthread_mutex_t input_lock;
	size_t pieces_taken;
	bool ended, sample_too_long;

	pthread_mutex_t turn_lock;
	pthread_cond_t turn_passed;
	size_t pieces_done;

	/* For the thread whose turn it is. */
	struct assembler assembler;
	uint64_t line_count;
	struct stray_lines strays;
};

/* The last line of the input if it stops short of its end, which shows where frames name their modules. */
static struct str unfinished_line(struct str text, const struct script_layout *layout)
{
	const char *newline = str_find_last_char(text, '\n');
	struct str line = newline ? str_between(newline + 1, str_end(text)) : text, content = str_trim(line);
	bool finished = !layout->has_modules || !content.len || content.ptr[0] == '#' ||
			str_ends_with(content, STR(")")) || script_classify(line) == LINE_SOURCE;
	return finished ? STR("") : line;
}

/* The next whole samples. */
static struct str peek_samples(struct reader *reader)
{
	for (size_t want = PIECE_BYTES; want <= MAX_LINE_BYTES; want *= 2) {
		struct str text = str_head(input_peek(reader->source->input, want), want);
		reader->ended = text.len < want;
		if (!reader->ended)
			text.len = script_last_sample_start(text, &reader->layout);
		if (text.len || reader->ended)
			return text;
	}
	reader->ended = reader->sample_too_long = true;
	return STR("");
}

static void cut_piece(struct reader *reader, struct piece *piece)
{
	piece->text = peek_samples(reader);
	piece->number = reader->pieces_taken++;
	if (!input_is_whole(reader->source->input)) {
		piece->copy.len = 0;
		strbuf_add(&piece->copy, piece->text);
		piece->text = strbuf_str(&piece->copy);
	}
	input_skip(reader->source->input, piece->text.len);
	piece->unfinished = reader->ended ? unfinished_line(piece->text, &reader->layout) : STR("");
	piece->text.len -= piece->unfinished.len;
}

static bool take_piece(struct reader *reader, struct piece *piece)
{
	pthread_mutex_lock(&reader->input_lock);
	bool more = !reader->ended;
	if (more)
		cut_piece(reader, piece);
	pthread_mutex_unlock(&reader->input_lock);
	return more;
}

static bool has_turn(struct reader *reader, const struct piece *piece)
{
	pthread_mutex_lock(&reader->turn_lock);
	bool has = reader->pieces_done == piece->number;
	pthread_mutex_unlock(&reader->turn_lock);
	return has;
}

static void await_turn(struct reader *reader, const struct piece *piece)
{
	pthread_mutex_lock(&reader->turn_lock);
	while (reader->pieces_done != piece->number)
		pthread_cond_wait(&reader->turn_passed, &reader->turn_lock);
	pthread_mutex_unlock(&reader->turn_lock);
}

static void pass_turn(struct reader *reader)
{
	pthread_mutex_lock(&reader->turn_lock);
	reader->pieces_done++;
	pthread_mutex_unlock(&reader->turn_lock);
	pthread_cond_broadcast(&reader->turn_passed);
}

static void add_piece(struct reader *reader, const struct piece *piece, const struct scanner *scanner,
		      built_line_vec *built)
{
	const struct scan *scan = &piece->scan;
	assembler_add(&reader->assembler, scanner, scan, built);
	if (!reader->strays.count)
		reader->strays.first = reader->line_count + scan->strays.first;
	reader->strays.count += scan->strays.count;
	reader->line_count += scan->line_count;
	if (!piece->unfinished.len)
		return;
	builder_warn_unfinished(
		reader->assembler.builder,
		error_new("%s: cut short in line %" PRIu64, reader->source->path, reader->line_count + 1),
		"showing what came before");
	if (reader->layout.has_chains && char_is_blank(piece->unfinished.ptr[0]) && scan->samples.len)
		assembler_truncate_last(&reader->assembler);
}

static void read_pieces(void *context, size_t thread)
{
	(void)thread;
	struct reader *reader = context;
	const struct script_layout layout = reader->layout;
	SCOPED(scanner_deinit) struct scanner scanner = {0};
	AUTO_VEC built_line_vec built = {0};
	struct piece held[MOST_HELD] = {0};
	for (size_t scanned = 0, added = 0;;) {
		struct piece *oldest = &held[added % MOST_HELD], *next = &held[scanned % MOST_HELD];
		bool should_add =
			scanned - added == MOST_HELD || (scanned > added && has_turn(reader, oldest));
		if (!should_add && take_piece(reader, next)) {
			scanner_run(&scanner, &layout, next->text, &next->scan);
			scanned++;
		} else if (scanned > added) {
			await_turn(reader, oldest);
			add_piece(reader, oldest, &scanner, &built);
			pass_turn(reader);
			added++;
		} else {
			break;
		}
	}
	for (size_t i = 0; i < MOST_HELD; i++) {
		strbuf_deinit(&held[i].copy);
		scan_deinit(&held[i].scan);
	}
}

static bool starts_with_preamble(struct input *input)
{
	struct str head = str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES);
	struct str line = str_split(&head, '\n');
	return str_starts_with(line, STR("#")) || str_find(line, STR(" PERF_RECORD_MMAP")) ||
	       str_find(line, STR(" PERF_RECORD_COMM")) || str_find(line, STR(" PERF_RECORD_FORK"));
}

/* The header and the mappings of a large machine can fill all that a sniffer sees, so the survey looks past
 * them. */
static void survey_input(struct input *input, struct reader *reader)
{
	for (struct str line; starts_with_preamble(input) && input_line(input, &line);)
		reader->line_count++;
	script_survey(str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES), &reader->layout);
}

static struct error *read_script(const struct source *source, struct builder *builder)
{
	struct reader reader = {.source = source,
				.input_lock = PTHREAD_MUTEX_INITIALIZER,
				.turn_lock = PTHREAD_MUTEX_INITIALIZER,
				.turn_passed = PTHREAD_COND_INITIALIZER,
				.assembler = {.builder = builder, .by_address = source->options->addresses}};
	survey_input(source->input, &reader);
	parallel_for(MIN(parallel_threads(), MOST_THREADS), read_pieces, &reader);
	assembler_deinit(&reader.assembler);
	if (reader.sample_too_long)
		return error_new("%s:%" PRIu64 ": the sample is longer than the limit of %" PRIu64 " MiB",
				 source->path, reader.line_count + 1, MAX_LINE_BYTES >> 20);
	stray_lines_warn(&reader.strays, builder, source->path, "part of a sample");
	return NULL;
}

static enum fit sniff_script(struct str head)
{
	struct script_layout layout;
	return sniff_is_binary(head) ? FIT_NONE : script_survey(head, &layout);
}

const struct format perf_script_format = {
	.name = "perf-script",
	.description = "the text that perf script prints",
	.depth_limit = LIMITED_BY_PERF,
	.sniff = sniff_script,
	.read = read_script,
	.write = script_write,
};
