#include "analysis/annotate/annotation.h"

#include <sys/param.h>

#include "base/text.h"

enum { TAB_WIDTH = 4 };

void annotation_init(struct annotation *annotation, const struct view *view,
		     const struct annotation_options *options)
{
	*annotation = (struct annotation){.view = view, .options = *options};
}

void annotation_deinit(struct annotation *annotation)
{
	vec_deinit(&annotation->entries);
	strset_deinit(&annotation->notes);
	arena_deinit(&annotation->texts);
	map_deinit(&annotation->source_numbers);
	vec_foreach (source, &annotation->sources)
		source_file_deinit(source);
	vec_deinit(&annotation->sources);
}

static int compare_places(const void *left, const void *right, void *context)
{
	(void)context;
	const struct cost_row *a = left, *b = right;
	const int verdicts[] = {COMPARE(a->thread, b->thread), COMPARE(a->address, b->address),
				COMPARE(id_pair(a->file, a->line), id_pair(b->file, b->line))};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

void annotation_costs(const struct annotation *annotation, enum grouping grouping, struct cost_table *table)
{
	cost_table_init(table, annotation->view, grouping, annotation->view->options.per_thread);
	size_t kept = 0;
	vec_foreach (row, &table->rows)
		if (annotation->options.file ? row->file == annotation->options.file
					     : row->symbol == annotation->options.symbol)
			table->rows.data[kept++] = *row;
	table->rows.len = kept;
	vec_sort(&table->rows, compare_places, NULL);
}

struct str annotation_keep_text(struct annotation *annotation, struct str text)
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
	return (struct str){arena_copy(&annotation->texts, strbuf_str(&shown)), shown.len};
}

void annotation_add_heading(struct annotation *annotation, uint32_t thread, const char *text)
{
	SCOPED(strbuf_deinit) struct strbuf heading = {0};
	if (thread != NO_ID)
		thread_add_label(&heading, annotation->view->profile, thread, true);
	strbuf_join(&heading, ": ", "%s", text);
	vec_push(&annotation->entries,
		 (struct annotation_entry){.kind = ENTRY_HEADING,
					   .thread = thread,
					   .text = annotation_keep_text(annotation, strbuf_str(&heading))});
}

PRINTF_LIKE(2) static void add_note(struct annotation *annotation, const char *format, ...)
{
	SCOPED(strbuf_deinit) struct strbuf note = {0};
	va_list args;
	va_start(args, format);
	strbuf_vprintf(&note, format, args);
	va_end(args);
	strset_add(&annotation->notes, annotation_keep_text(annotation, strbuf_str(&note)));
}

/* A file that cannot be read has no lines. */
static const struct source_file *source_for(struct annotation *annotation, uint32_t file)
{
	uint32_t number = map_number(&annotation->source_numbers, file);
	if (number < annotation->sources.len)
		return &annotation->sources.data[number];
	vec_push(&annotation->sources, (struct source_file){0});
	struct source_file *source = &vec_last(&annotation->sources);
	if (!file)
		return source;
	AUTO(error_destroy)
	struct error *err =
		source_file_init(source, annotation->view->profile, file, &annotation->options.sources);
	if (err)
		add_note(annotation, "%s; --source-map or --source-dir can say where it is", err->message);
	else if (source->staleness)
		add_note(annotation, "%s", source->staleness);
	return source;
}

struct annotation_entry *annotation_add_line(struct annotation *annotation, uint32_t thread, uint32_t file,
					     uint32_t line)
{
	const struct source_file *source = source_for(annotation, file);
	struct annotation_entry entry = {.kind = ENTRY_SOURCE, .thread = thread, .file = file, .line = line};
	if (line && line <= source->lines.len)
		entry.text = annotation_keep_text(annotation, source->lines.data[line - 1]);
	else if (line && source->input)
		add_note(annotation, "%s has changed: it ends before lines that the profile has",
			 source->path);
	vec_push(&annotation->entries, entry);
	return &vec_last(&annotation->entries);
}

/* Adds the lines from `first` to `last` that follow `*reached`, after a gap if any are skipped. */
static void add_lines(struct annotation *annotation, const struct cost_row *row, uint64_t first,
		      uint64_t last, uint64_t *reached)
{
	if (*reached && first > *reached + 1 && first <= last)
		vec_push(&annotation->entries,
			 (struct annotation_entry){.kind = ENTRY_GAP, .thread = row->thread});
	for (uint64_t line = MAX(first, *reached + 1); line <= last; *reached = line++)
		annotation_add_line(annotation, row->thread, row->file, (uint32_t)line);
}

/* The rows from `begin` to `end` have one thread and one file. */
static void add_file(struct annotation *annotation, const struct cost_row *begin, const struct cost_row *end)
{
	const struct profile *profile = annotation->view->profile;
	const struct function *function =
		&profile->functions.data[annotation->view->symbols.data[annotation->options.symbol].function];
	size_t line_count = source_for(annotation, begin->file)->lines.len;
	uint64_t context =
			 annotation->options.file ? line_count : MIN(annotation->options.context, line_count),
		 reached = 0;
	uint32_t declared =
		function->file == begin->file && function->line <= line_count ? function->line : 0;
	annotation_add_heading(annotation, begin->thread,
			       begin->file ? profile_string(profile, begin->file) : "no source file");
	for (const struct cost_row *row = begin; row < end; row++) {
		uint64_t first = row->line - MIN(row->line, row->line <= line_count ? context : 0);
		if (declared && declared <= row->line && declared > reached) {
			add_lines(annotation, row, declared, declared - (declared == row->line), &reached);
			first = MAX(first, declared);
		}
		if (row->line)
			add_lines(annotation, row, first, row->line, &reached);
		else
			annotation_add_line(annotation, row->thread, row->file, 0);
		vec_last(&annotation->entries).self = row->self;
		vec_last(&annotation->entries).total = row->total;
		uint64_t last = MIN(row->line + context,
				    row + 1 < end ? MIN(row[1].line - 1, line_count) : line_count);
		if (row->line)
			add_lines(annotation, row, row->line + UINT64_C(1), last, &reached);
	}
}

void annotation_add_source(struct annotation *annotation)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	annotation_costs(annotation, annotation->options.file ? BY_PLACE : BY_LINE, &table);
	const struct cost_row *rows = table.rows.data;
	bool has_lines = false;
	for (size_t begin = 0, end = 0; begin < table.rows.len; begin = end) {
		while (end < table.rows.len && rows[end].thread == rows[begin].thread &&
		       rows[end].file == rows[begin].file)
			has_lines |= rows[end++].line > 0;
		add_file(annotation, rows + begin, rows + end);
	}
	if (!has_lines)
		add_note(annotation,
			 "the profile has no lines for this %s; they need a program built with -g, and "
			 "a format that keeps them",
			 annotation->options.file ? "file" : "function");
}
