#include "formats/perf_script/scan.h"

#include <sys/param.h>

typedef char byte_vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t word_vector __attribute__((vector_size(16)));
enum { STRIDE = 4 * sizeof(byte_vector) };

void scan_deinit(struct scan *scan)
{
	vec_deinit(&scan->samples);
	vec_deinit(&scan->line_ids);
}

void scanner_deinit(struct scanner *scanner)
{
	strset_deinit(&scanner->lines);
	vec_deinit(&scanner->known);
	vec_deinit(&scanner->previous_lines);
}

static inline byte_vector vector_at(const char *at, size_t index)
{
	return ((const byte_vector *)at)[index];
}

static inline bool any_set(byte_vector bytes)
{
	return (((word_vector)bytes)[0] | ((word_vector)bytes)[1]) != 0;
}

static inline byte_vector untabbed_lines(const char *at, size_t index)
{
	return (byte_vector)((vector_at(at, index) == '\n') & (vector_at(at + 1, index) != '\t'));
}

/* The length of the lines at the start of `text` that begin with a tab. */
static size_t tabbed_length(struct str text)
{
	if (!str_starts_with(text, STR("\t")))
		return 0;
	size_t len = 0;
	for (const char *at = text.ptr; len + STRIDE < text.len; len += STRIDE, at += STRIDE) {
		__builtin_prefetch(at + 64 * (size_t)STRIDE, 0, 0);
		if (any_set(untabbed_lines(at, 0) | untabbed_lines(at, 1) | untabbed_lines(at, 2) |
			    untabbed_lines(at, 3)))
			break;
	}
	struct str rest = str_skip(text, len);
	do
		str_split(&rest, '\n');
	while (str_starts_with(rest, STR("\t")));
	return text.len - rest.len;
}

static size_t common_suffix(struct str a, struct str b)
{
	size_t limit = MIN(a.len, b.len), len = 0;
	for (; len + sizeof(byte_vector) <= limit; len += sizeof(byte_vector))
		if (any_set(vector_at(str_end(a) - len - sizeof(byte_vector), 0) ^
			    vector_at(str_end(b) - len - sizeof(byte_vector), 0)))
			break;
	while (len < limit && a.ptr[a.len - len - 1] == b.ptr[b.len - len - 1])
		len++;
	return len;
}

/* Removes and gives the last line of `text`, without its line feed. */
static struct str take_last_line(struct str *text)
{
	struct str all = *text;
	str_strip_suffix(&all, STR("\n"));
	const char *newline = str_find_last_char(all, '\n');
	text->len = newline ? (size_t)(newline + 1 - all.ptr) : 0;
	return str_skip(all, text->len);
}

size_t script_last_sample_start(struct str text, const struct script_layout *layout)
{
	if (!str_ends_with(text, STR("\n")))
		take_last_line(&text);
	struct script_columns columns;
	while (text.len && !script_parse_columns(take_last_line(&text), layout, &columns))
		continue;
	return text.len;
}

static uint32_t intern_line(struct scanner *scanner, struct str line, bool is_source)
{
	uint32_t id = strset_add(&scanner->lines, line);
	if (id == scanner->known.len)
		vec_push(&scanner->known,
			 (struct known_line){scanner->lines.items.data[id], NO_ID, is_source});
	return id;
}

/* Removes the last line of `text` if it is `line`. */
static inline bool strip_known_line(struct str *text, struct str line)
{
	if (text->len <= line.len)
		return false;
	size_t start = text->len - line.len - 1;
	if ((start && text->ptr[start - 1] != '\n') || text->ptr[text->len - 1] != '\n' ||
	    memcmp(text->ptr + start, line.ptr, line.len) != 0)
		return false;
	text->len = start;
	return true;
}

/* Removes the last line of `text`. If that is a frame or source line, `id` moves on from its caller to it. */
static inline enum script_line take_chain_line(struct scanner *scanner, struct str *text, uint32_t *id)
{
	uint32_t next = *id == NO_ID ? NO_ID : scanner->known.data[*id].successor;
	if (next == NO_ID || !strip_known_line(text, scanner->known.data[next].text)) {
		struct str line = take_last_line(text);
		next = strset_find(&scanner->lines, line);
		if (next == NO_ID) {
			enum script_line kind = script_classify(line);
			if (kind != LINE_FRAME && kind != LINE_SOURCE)
				return kind;
			next = intern_line(scanner, line, kind == LINE_SOURCE);
		}
		if (*id != NO_ID)
			scanner->known.data[*id].successor = next;
	}
	*id = next;
	return scanner->known.data[next].is_source ? LINE_SOURCE : LINE_FRAME;
}

/* Drops the previous chain's lines that do not also end `chain`, and gives the innermost that is left. */
static struct chain_line keep_shared_lines(struct scanner *scanner, struct str chain)
{
	size_t shared = common_suffix(chain, scanner->previous_chain);
	bool starts_line = shared == chain.len || chain.ptr[chain.len - shared - 1] == '\n';
	const struct chain_line *lines = scanner->previous_lines.data;
	size_t kept = PARTITION_POINT(i, scanner->previous_lines.len, lines[i].tail < shared + starts_line);
	scanner->previous_lines.len = kept;
	scanner->previous_chain = chain;
	return kept ? lines[kept - 1] : (struct chain_line){.id = NO_ID};
}

static void add_sample(struct scanner *scanner, const struct script_layout *layout,
		       const struct script_columns *columns, struct str chain, struct scan *scan)
{
	struct chain_line line = keep_shared_lines(scanner, chain);
	size_t shared = scanner->previous_lines.len, ids_before = scan->line_ids.len;
	size_t strays = 0, first_stray = 0;
	for (struct str rest = str_head(chain, chain.len - line.tail); rest.len;) {
		enum script_line kind = take_chain_line(scanner, &rest, &line.id);
		line.tail = chain.len - rest.len;
		line.number++;
		line.has_frames |= kind == LINE_FRAME;
		if (kind == LINE_FRAME || kind == LINE_SOURCE) {
			vec_push(&scan->line_ids, line.id);
			vec_push(&scanner->previous_lines, line);
		}
		if (kind == LINE_STRAY) {
			strays++;
			first_stray = line.number;
		}
	}
	scan->line_count += line.number;
	if (strays) /* they must be counted again if they come again */
		scanner->previous_lines.len = 0;
	while (strays--)
		stray_lines_add(&scan->strays, scan->line_count + 1 - first_stray);

	struct str own_frame = line.has_frames ? STR("") : script_own_frame(columns, layout);
	if (own_frame.len)
		vec_push(&scan->line_ids, intern_line(scanner, own_frame, false));
	size_t added = scan->line_ids.len - ids_before;
	if (layout->has_columns || shared + added)
		vec_push(&scan->samples, (struct scanned_sample){*columns, shared, added});
}

/* Lines that belong to no sample. */
static void skip_lines(struct scan *scan, struct str text)
{
	while (text.len) {
		scan->line_count++;
		if (script_classify(str_split(&text, '\n')) != LINE_NOTHING)
			stray_lines_add(&scan->strays, scan->line_count);
	}
}

static void add_side_record(struct scan *scan, const struct script_columns *columns, struct str after)
{
	struct str rest = str_trim(columns->rest);
	uint64_t lost;
	if (str_strip_prefix(&rest, STR("PERF_RECORD_LOST lost ")) && str_to_u64(rest, &lost))
		scan->lost_samples += lost;
	skip_lines(scan, after);
}

/* Removes the lines before the next one that starts a sample, which it gives, and that line too. */
static bool take_until_columns(struct str *text, const struct script_layout *layout, struct str *before,
			       struct script_columns *columns)
{
	*before = *text;
	while ((*text = str_skip(*text, tabbed_length(*text))).len) {
		const char *start = text->ptr;
		if (script_parse_columns(str_split(text, '\n'), layout, columns)) {
			*before = str_between(before->ptr, start);
			return true;
		}
	}
	return false;
}

void scanner_run(struct scanner *scanner, const struct script_layout *layout, struct str text,
		 struct scan *scan)
{
	scan->samples.len = scan->line_ids.len = scanner->previous_lines.len = 0;
	scan->line_count = scan->lost_samples = 0;
	scan->strays = (struct stray_lines){0};
	scanner->previous_chain = STR("");

	struct script_columns next;
	struct str lines;
	bool more = take_until_columns(&text, layout, &lines, &next);
	skip_lines(scan, lines);
	while (more) {
		struct script_columns columns = next;
		scan->line_count++;
		more = take_until_columns(&text, layout, &lines, &next);
		if (script_is_side_record(&columns))
			add_side_record(scan, &columns, lines);
		else
			add_sample(scanner, layout, &columns, lines, scan);
	}
}
