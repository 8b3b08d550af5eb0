#include "analysis/listing.h"

#include <sys/param.h>

#include "base/text.h"

enum { TAB_WIDTH = 4 };

void listing_init(struct listing *listing, const struct view *view, const struct listing_options *options)
{
	*listing = (struct listing){.view = view, .options = *options};
}

void listing_deinit(struct listing *listing)
{
	vec_deinit(&listing->entries);
	strset_deinit(&listing->notes);
	arena_deinit(&listing->texts);
	map_deinit(&listing->source_numbers);
	vec_foreach (source, &listing->sources)
		source_file_deinit(source);
	vec_deinit(&listing->sources);
}

static int compare_places(const void *left, const void *right, void *context)
{
	(void)context;
	const struct cost_row *a = left, *b = right;
	const int verdicts[] = {COMPARE(a->thread, b->thread), COMPARE(a->address, b->address),
				COMPARE(id_pair(a->file, a->line), id_pair(b->file, b->line))};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

void listing_costs(const struct listing *listing, enum grouping grouping, struct cost_table *table)
{
	cost_table_init(table, listing->view, grouping, listing->view->options.per_thread);
	size_t kept = 0;
	vec_foreach (row, &table->rows)
		if (row->symbol == listing->options.symbol)
			table->rows.data[kept++] = *row;
	table->rows.len = kept;
	vec_sort(&table->rows, compare_places, NULL);
}

struct str listing_keep_text(struct listing *listing, struct str text)
{
	SCOPED(strbuf_deinit) struct strbuf shown = {0};
	for (size_t column = 0; text.len;) {
		size_t start = shown.len;
		text_add_printable(&shown, str_split(&text, '\t'));
		column += text_width(str_skip(strbuf_str(&shown), start));
		size_t spaces = text.len ? TAB_WIDTH - column % TAB_WIDTH : 0;
		strbuf_printf(&shown, "%*s", (int)spaces, "");
		column += spaces;
	}
	return (struct str){arena_copy(&listing->texts, strbuf_str(&shown)), shown.len};
}

void listing_add_heading(struct listing *listing, uint32_t thread, const char *text)
{
	SCOPED(strbuf_deinit) struct strbuf heading = {0};
	if (thread != NO_ID)
		thread_add_label(&heading, listing->view->profile, thread, true);
	strbuf_printf(&heading, "%s%s", heading.len ? ": " : "", text);
	vec_push(&listing->entries,
		 (struct listing_entry){.kind = ENTRY_HEADING,
					.thread = thread,
					.text = listing_keep_text(listing, strbuf_str(&heading))});
}

PRINTF_LIKE(2) static void add_note(struct listing *listing, const char *format, ...)
{
	SCOPED(strbuf_deinit) struct strbuf note = {0};
	va_list args;
	va_start(args, format);
	strbuf_vprintf(&note, format, args);
	va_end(args);
	strset_add(&listing->notes, listing_keep_text(listing, strbuf_str(&note)));
}

/* A file that cannot be read has no lines. */
static const struct source_file *source_for(struct listing *listing, uint32_t file)
{
	uint32_t number = map_number(&listing->source_numbers, file);
	if (number < listing->sources.len)
		return &listing->sources.data[number];
	vec_push(&listing->sources, (struct source_file){0});
	struct source_file *source = &vec_last(&listing->sources);
	if (!file)
		return source;
	uint32_t module = listing->view->symbols.data[listing->options.symbol].module;
	AUTO(error_destroy)
	struct error *err =
		source_file_init(source, listing->view->profile, file, module, &listing->options.sources);
	if (err)
		add_note(listing, "%s; --source-map or --source-dir can say where it is", err->message);
	else if (source->is_newer)
		add_note(listing,
			 "%s has changed since %s was built, so costs may stand beside the wrong lines",
			 source->path, profile_module_name(listing->view->profile, module));
	return source;
}

struct listing_entry *listing_add_line(struct listing *listing, uint32_t thread, uint32_t file, uint32_t line)
{
	const struct source_file *source = source_for(listing, file);
	struct listing_entry entry = {.kind = ENTRY_SOURCE, .thread = thread, .file = file, .line = line};
	if (line && line <= source->lines.len)
		entry.text = listing_keep_text(listing, source->lines.data[line - 1]);
	else if (line && source->input)
		add_note(listing, "%s has changed: it ends before lines that the profile has", source->path);
	vec_push(&listing->entries, entry);
	return &vec_last(&listing->entries);
}

/* Adds the lines from `first` to `last` that follow `*reached`, after a gap if any are skipped. */
static void add_lines(struct listing *listing, const struct cost_row *row, uint64_t first, uint64_t last,
		      uint64_t *reached)
{
	if (*reached && first > *reached + 1 && first <= last)
		vec_push(&listing->entries, (struct listing_entry){.kind = ENTRY_GAP, .thread = row->thread});
	for (uint64_t line = MAX(first, *reached + 1); line <= last; *reached = line++)
		listing_add_line(listing, row->thread, row->file, (uint32_t)line);
}

/* The rows from `begin` to `end` have one thread and one file. */
static void add_file(struct listing *listing, const struct cost_row *begin, const struct cost_row *end)
{
	const struct profile *profile = listing->view->profile;
	const struct function *function =
		&profile->functions.data[listing->view->symbols.data[listing->options.symbol].function];
	size_t line_count = source_for(listing, begin->file)->lines.len;
	uint64_t context = MIN(listing->options.context, line_count), reached = 0;
	uint32_t declared =
		function->file == begin->file && function->line <= line_count ? function->line : 0;
	listing_add_heading(listing, begin->thread,
			    begin->file ? profile_string(profile, begin->file) : "no source file");
	for (const struct cost_row *row = begin; row < end; row++) {
		uint64_t first = row->line - MIN(row->line, row->line <= line_count ? context : 0);
		if (declared && declared <= row->line && declared > reached) {
			add_lines(listing, row, declared, declared - (declared == row->line), &reached);
			first = MAX(first, declared);
		}
		if (row->line)
			add_lines(listing, row, first, row->line, &reached);
		else
			listing_add_line(listing, row->thread, row->file, 0);
		vec_last(&listing->entries).self = row->self;
		vec_last(&listing->entries).total = row->total;
		uint64_t last = MIN(row->line + context,
				    row + 1 < end ? MIN(row[1].line - 1, line_count) : line_count);
		if (row->line)
			add_lines(listing, row, row->line + UINT64_C(1), last, &reached);
	}
}

void listing_add_source(struct listing *listing)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	listing_costs(listing, BY_LINE, &table);
	const struct cost_row *rows = table.rows.data;
	bool has_lines = false;
	for (size_t begin = 0, end = 0; begin < table.rows.len; begin = end) {
		while (end < table.rows.len && rows[end].thread == rows[begin].thread &&
		       rows[end].file == rows[begin].file)
			has_lines |= rows[end++].line > 0;
		add_file(listing, rows + begin, rows + end);
	}
	if (!has_lines)
		add_note(listing,
			 "the profile has no lines for this function; they need a program built with -g, and "
			 "a format that keeps them");
}
