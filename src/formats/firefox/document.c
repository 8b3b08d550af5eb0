#include "formats/firefox/document.h"

#include "base/json_reader.h"

enum { DECIMALS = 6, MILLION = 1000000, MOST_NESTED_PROCESSES = 8 };

static const struct {
	const char *table, *key;
} column_names[COLUMN_COUNT] = {
	[STACK_PREFIX] = {"stackTable", "prefix"},     [STACK_PREFIX_OFFSET] = {"stackTable", "prefixOffset"},
	[STACK_FRAME] = {"stackTable", "frame"},       [FRAME_LOCATION] = {"frameTable", "location"},
	[FRAME_FUNCTION] = {"frameTable", "func"},     [FRAME_ADDRESS] = {"frameTable", "address"},
	[FRAME_LIBRARY] = {"frameTable", "lib"},       [FRAME_INLINE_DEPTH] = {"frameTable", "inlineDepth"},
	[FRAME_LINE] = {"frameTable", "line"},	       [FRAME_CATEGORY] = {"frameTable", "category"},
	[FUNCTION_NAME] = {"funcTable", "name"},       [FUNCTION_RESOURCE] = {"funcTable", "resource"},
	[FUNCTION_FILE] = {"funcTable", "fileName"},   [FUNCTION_SOURCE] = {"funcTable", "source"},
	[FUNCTION_LINE] = {"funcTable", "lineNumber"}, [FUNCTION_IS_SCRIPT] = {"funcTable", "isJS"},
	[RESOURCE_LIBRARY] = {"resourceTable", "lib"}, [RESOURCE_NAME] = {"resourceTable", "name"},
	[SOURCE_FILE] = {"sources", "filename"},       [SAMPLE_STACK] = {"samples", "stack"},
	[SAMPLE_TIME] = {"samples", "time"},	       [SAMPLE_TIME_DELTA] = {"samples", "timeDeltas"},
	[SAMPLE_WEIGHT] = {"samples", "weight"},       [SAMPLE_CPU_DELTA] = {"samples", "threadCPUDelta"},
};

struct parser {
	struct gecko_document *document;
	struct json_reader *json;
	unsigned depth; /* of processes */
};

static void tables_deinit(struct gecko_tables *tables)
{
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		vec_deinit(&tables->columns[i]);
	vec_deinit(&tables->strings);
	vec_deinit(&tables->libraries);
}

void gecko_document_deinit(struct gecko_document *document)
{
	vec_foreach (process, &document->processes) {
		tables_deinit(&process->shared);
		vec_foreach (thread, &process->threads)
			tables_deinit(&thread->tables);
		vec_deinit(&process->threads);
		vec_deinit(&process->categories);
	}
	vec_deinit(&document->processes);
	arena_deinit(&document->texts);
}

static struct str read_text(const struct parser *parser)
{
	struct str text = json_read_str(parser->json);
	return (struct str){arena_copy(&parser->document->texts, text), text.len};
}

/* What is no number, or too large, is left out: rows hold more than the columns that matter here. */
static int64_t read_cell(struct json_reader *json, unsigned decimals)
{
	enum json_type type = json_peek(json);
	int64_t value;
	if (type == JSON_BOOL)
		return json_read_bool(json);
	return (type == JSON_NUMBER || type == JSON_STRING) &&
			       str_to_fixed(json_read_str(json), decimals, &value)
		       ? value
		       : NO_CELL;
}

static unsigned decimals_of(enum column column)
{
	return column >= SAMPLE_TIME && column <= SAMPLE_WEIGHT ? DECIMALS : 0;
}

/* COLUMN_COUNT if it is of no interest. */
static enum column find_column(const char *table, struct str key)
{
	enum column column = 0;
	while (column < COLUMN_COUNT && (strcmp(column_names[column].table, table) != 0 ||
					 !str_equal(str_from(column_names[column].key), key)))
		column++;
	return column;
}

/* A Gecko table, whose schema may come after its data. */
struct rows {
	cell_vec cells; /* in millionths */
	VEC(size_t) ends;
	int64_t places[COLUMN_COUNT]; /* from 1; 0 if the schema lacks it */
};

static void rows_deinit(struct rows *rows)
{
	vec_deinit(&rows->cells);
	vec_deinit(&rows->ends);
}

static void read_schema(struct json_reader *json, const char *table, struct rows *rows)
{
	json_foreach_member (json, member) {
		enum column column = find_column(table, member.key);
		if (column < COLUMN_COUNT)
			rows->places[column] = (json_read_int(json) & INT32_MAX) + 1;
	}
}

static void read_rows(struct json_reader *json, struct rows *rows)
{
	json_foreach_element (json) {
		json_foreach_element (json)
			vec_push(&rows->cells, read_cell(json, DECIMALS));
		vec_push(&rows->ends, rows->cells.len);
	}
}

static void take_column(const struct rows *rows, enum column column, cell_vec *out)
{
	size_t start = 0;
	vec_foreach (end, &rows->ends) {
		size_t at = start + (size_t)rows->places[column] - 1;
		int64_t cell = at < *end ? rows->cells.data[at] : NO_CELL;
		vec_push(out, cell == NO_CELL || decimals_of(column) ? cell : cell / MILLION);
		start = *end;
	}
}

static void read_table(const struct parser *parser, const char *table, struct gecko_tables *tables,
		       struct str *weight_type)
{
	struct json_reader *json = parser->json;
	SCOPED(rows_deinit) struct rows rows = {0};
	json_foreach_member (json, member) {
		enum column column = find_column(table, member.key);
		if (column < COLUMN_COUNT)
			json_foreach_element (json)
				vec_push(&tables->columns[column], read_cell(json, decimals_of(column)));
		else if (json_key_is(&member, "schema"))
			read_schema(json, table, &rows);
		else if (json_key_is(&member, "data"))
			read_rows(json, &rows);
		else if (json_key_is(&member, "weightType") && weight_type)
			*weight_type = read_text(parser);
	}
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		if (rows.places[column])
			take_column(&rows, column, &tables->columns[column]);
}

/* JavaScript's numbers cannot hold every address, and one that is out of range is of no use. */
static uint64_t read_address(struct json_reader *json)
{
	uint64_t address = 0;
	struct str text = json_read_str(json);
	str_strip_suffix(&text, STR(".0"));
	str_to_u64(text, &address);
	return address;
}

static void read_libraries(const struct parser *parser, void *context)
{
	struct gecko_tables *tables = context;
	struct json_reader *json = parser->json;
	json_foreach_element (json) {
		struct gecko_library library = {0};
		json_foreach_member (json, member) {
			if (json_key_is(&member, "path"))
				library.path = read_text(parser);
			else if (json_key_is(&member, "name"))
				library.name = read_text(parser);
			else if (json_key_is(&member, "codeId"))
				library.code_id = read_text(parser);
			else if (json_key_is(&member, "start"))
				library.start = read_address(json);
			else if (json_key_is(&member, "end"))
				library.end = read_address(json);
			else if (json_key_is(&member, "offset"))
				library.offset = read_address(json);
		}
		vec_push(&tables->libraries, library);
	}
}

/* Early versions of Gecko wrap libraries and child processes in strings of JSON. */
static void read_unwrapped(const struct parser *parser,
			   void (*read)(const struct parser *parser, void *context), void *context)
{
	if (json_peek(parser->json) != JSON_STRING) {
		read(parser, context);
		return;
	}
	AUTO(input_destroy) struct input *input = input_from_memory("in this string", read_text(parser));
	SCOPED(json_reader_deinit) struct json_reader inner;
	json_reader_init(&inner, input);
	read(&(struct parser){parser->document, &inner, parser->depth}, context);
	AUTO(error_destroy) struct error *err = json_reader_finish(&inner);
	if (err)
		json_fail(parser->json, "%s", err->message);
}

/* The members that a thread and `shared` may both have. */
static void read_tables_member(const struct parser *parser, const struct json_scope *member,
			       struct gecko_tables *tables, struct str *weight_type)
{
	if (json_key_is(member, "stringArray") || json_key_is(member, "stringTable")) {
		json_foreach_element (parser->json)
			vec_push(&tables->strings, read_text(parser));
	} else if (json_key_is(member, "libs")) {
		read_unwrapped(parser, read_libraries, tables);
	} else {
		for (enum column column = 0; column < COLUMN_COUNT; column++) {
			if (str_equal(member->key, str_from(column_names[column].table))) {
				read_table(parser, column_names[column].table, tables, weight_type);
				return;
			}
		}
	}
}

static struct gecko_thread read_thread(const struct parser *parser)
{
	struct gecko_thread thread = {0};
	json_foreach_member (parser->json, member) {
		if (json_key_is(&member, "name"))
			thread.name = read_text(parser);
		else if (json_key_is(&member, "processName"))
			thread.process_name = read_text(parser);
		else if (json_key_is(&member, "pid"))
			thread.pid = read_text(parser);
		else if (json_key_is(&member, "tid"))
			thread.tid = read_text(parser);
		else
			read_tables_member(parser, &member, &thread.tables, &thread.weight_type);
	}
	return thread;
}

/* The text under `key` in an object. */
static struct str read_one_member(const struct parser *parser, struct str key)
{
	struct str text = STR("");
	json_foreach_member (parser->json, member)
		if (str_equal(member.key, key))
			text = read_text(parser);
	return text;
}

static void read_meta(const struct parser *parser, struct gecko_process *process)
{
	struct json_reader *json = parser->json;
	json_foreach_member (json, member) {
		if (json_key_is(&member, "startTime")) {
			int64_t start = read_cell(json, DECIMALS);
			process->start = start > 0 && start < INT64_MAX / 2 ? start : 0;
		} else if (json_key_is(&member, "sampleUnits")) {
			process->cpu_unit = read_one_member(parser, STR("threadCPUDelta"));
		} else if (json_key_is(&member, "categories")) {
			json_foreach_element (json)
				vec_push(&process->categories, read_one_member(parser, STR("name")));
		}
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): to MOST_NESTED_PROCESSES */
static void read_process(const struct parser *outer, void *unused)
{
	const struct parser parser = {outer->document, outer->json, outer->depth + 1};
	struct json_reader *json = parser.json;
	if (parser.depth > MOST_NESTED_PROCESSES) {
		json_fail(json, "processes nest deeper than %d levels", MOST_NESTED_PROCESSES);
		return;
	}
	struct gecko_process process = {0};
	json_foreach_member (json, member) {
		bool are_threads = json_key_is(&member, "threads");
		if (are_threads || json_key_is(&member, "processes")) {
			json_foreach_element (json) {
				if (are_threads && json_peek(json) != JSON_STRING)
					vec_push(&process.threads, read_thread(&parser));
				else
					read_unwrapped(&parser, read_process, unused);
			}
		} else if (json_key_is(&member, "profile")) { /* in a recording of the developer tools */
			read_unwrapped(&parser, read_process, unused);
		} else if (json_key_is(&member, "meta")) {
			read_meta(&parser, &process);
		} else if (json_key_is(&member, "libs")) {
			read_unwrapped(&parser, read_libraries, &process.shared);
		} else if (json_key_is(&member, "shared")) {
			json_foreach_member (json, table)
				read_tables_member(&parser, &table, &process.shared, NULL);
		}
	}
	vec_push(&parser.document->processes, process);
}

struct error *gecko_document_read(struct gecko_document *document, struct input *input)
{
	SCOPED(json_reader_deinit) struct json_reader json;
	json_reader_init(&json, input);
	read_process(&(struct parser){document, &json, 0}, NULL);
	TRY(json_reader_finish(&json));
	document->cut_short = json.cut_short;
	return NULL;
}
