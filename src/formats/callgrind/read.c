#include <inttypes.h>

#include "formats/callgrind/callgrind.h"
#include "formats/callgrind/header.h"
#include "formats/import.h"
#include "formats/stray_lines.h"

enum {
	PATH_BUDGET = 200000, /* estimated stacks, of all events together */
	/* Further events keep only the calls that cost something, or a short line could take much memory. */
	EVENTS_WITH_ALL_CALLS = 32,
};

/* Each kind of name has its own numbers. */
enum name_kind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KIND_COUNT };

/* What a "key=name" line sets. The callee's last only until the next call. */
enum slot {
	OBJECT,
	FILE_OF_FUNCTION,
	FILE_OF_LINES,
	FUNCTION,
	CALLEE_OBJECT,
	CALLEE_FILE,
	CALLEE,
	JUMP,
	SLOTS
};

static const struct name_key {
	struct str key;
	enum name_kind kind;
	enum slot slot;
} name_keys[] = {
	{{"fn", 2}, NAME_FUNCTION, FUNCTION},	  {{"cfn", 3}, NAME_FUNCTION, CALLEE},
	{{"fl", 2}, NAME_FILE, FILE_OF_FUNCTION}, {{"fi", 2}, NAME_FILE, FILE_OF_LINES},
	{{"fe", 2}, NAME_FILE, FILE_OF_LINES},	  {{"cfi", 3}, NAME_FILE, CALLEE_FILE},
	{{"cfl", 3}, NAME_FILE, CALLEE_FILE},	  {{"ob", 2}, NAME_OBJECT, OBJECT},
	{{"cob", 3}, NAME_OBJECT, CALLEE_OBJECT}, {{"jfi", 3}, NAME_FILE, JUMP},
	{{"jfn", 3}, NAME_FUNCTION, JUMP},
};

struct reader {
	struct builder *builder;
	struct callgrind_header header;
	struct map names[NAME_KIND_COUNT]; /* from numbers to strings */
	uint32_t slots[SLOTS];		   /* strings, or NO_ID */
	uint32_t function;		   /* its frame without a line; NO_ID for an invented root */
	cost_t line;
	bool in_call; /* the next costs are those of a call */
	uint64_t call_count;
	struct stray_lines strays;
};

static void reader_deinit(struct reader *reader)
{
	callgrind_header_deinit(&reader->header);
	for (size_t i = 0; i < NAME_KIND_COUNT; i++)
		map_deinit(&reader->names[i]);
}

/* "(7) name" defines a number, and "(7)" uses it. */
static struct error *read_name(struct reader *reader, enum name_kind kind, struct str text, uint32_t *string)
{
	struct str rest = text;
	uint64_t number;
	bool is_numbered = str_strip_prefix(&rest, STR("(")) && str_to_u64(str_split(&rest, ')'), &number);
	text = str_trim(is_numbered ? rest : text);
	if (is_numbered && !text.len) {
		*string = map_get(&reader->names[kind], number);
		if (*string == NO_ID && kind == NAME_FUNCTION)
			return error_new("function (%" PRIu64 ") has not been given a name", number);
		/* Early versions of Valgrind define some objects with an empty name. */
		*string = *string == NO_ID ? 0 : *string;
		return NULL;
	}
	*string = str_equal(text, STR("???")) ? 0 : builder_string(reader->builder, text);
	if (is_numbered)
		*map_slot(&reader->names[kind], number) = *string;
	return NULL;
}

static uint32_t function_frame(struct reader *reader, uint32_t object, uint32_t file, uint32_t name)
{
	struct builder *builder = reader->builder;
	struct function function = {
		.module = builder_module(builder, profile_str(builder->profile, object), STR("")),
		.file = file};
	import_symbol(builder, &function, name ? profile_str(builder->profile, name) : STR(UNKNOWN_NAME));
	return import_frame(builder, function, (struct frame){0});
}

static bool is_invented_root(const struct reader *reader)
{
	struct str name = profile_str(reader->builder->profile, reader->slots[FUNCTION]);
	if (reader->header.creator == CREATOR_PMCSTAT)
		return str_equal(name, STR("root")) && !reader->slots[OBJECT];
	return reader->header.creator == CREATOR_CAIRN && str_equal(name, STR(CALLGRIND_ROOT));
}

static struct error *read_assignment(struct reader *reader, const struct name_key *key, struct str value)
{
	uint32_t *slots = reader->slots;
	TRY(read_name(reader, key->kind, value, &slots[key->slot]));
	if ((key->slot == FUNCTION || key->slot == FILE_OF_FUNCTION) && slots[FILE_OF_FUNCTION] != NO_ID)
		slots[FILE_OF_LINES] = slots[FILE_OF_FUNCTION];
	if (key->slot == FUNCTION)
		reader->function = is_invented_root(reader)
					   ? NO_ID
					   : function_frame(reader, slots[OBJECT], slots[FILE_OF_LINES],
							    slots[FUNCTION]);
	return NULL;
}

static struct error *read_call_count(struct reader *reader, struct str value)
{
	if (reader->slots[CALLEE] == NO_ID)
		return error_new("a call comes before any cfn= line");
	if (!str_to_u64(str_next_word(&value), &reader->call_count))
		return error_new("calls= must start with a count");
	reader->call_count *= reader->header.counts_calls;
	reader->in_call = true;
	return NULL;
}

/* Each is a number, a difference from the last such as +2, or * for the same again. */
static bool read_positions(struct reader *reader, struct str *line)
{
	for (size_t i = 0; i < reader->header.positions; i++) {
		struct str word = str_next_word(line);
		bool is_same = str_equal(word, STR("*"));
		bool is_relative =
			is_same || str_strip_prefix(&word, STR("+")) || str_starts_with(word, STR("-"));
		cost_t number = 0;
		if (!is_same && !callgrind_parse_number(word, &number))
			return false;
		if (i == reader->header.line_position)
			reader->line = number + (is_relative ? reader->line : 0);
	}
	return true;
}

static uint32_t take_callee(struct reader *reader)
{
	uint32_t *slots = reader->slots;
	uint32_t callee = function_frame(
		reader, slots[slots[CALLEE_OBJECT] == NO_ID ? OBJECT : CALLEE_OBJECT],
		slots[slots[CALLEE_FILE] == NO_ID ? FILE_OF_LINES : CALLEE_FILE], slots[CALLEE]);
	slots[CALLEE_OBJECT] = slots[CALLEE_FILE] = NO_ID;
	return callee;
}

static uint32_t frame_of_line(struct reader *reader)
{
	struct frame frame = reader->builder->profile->frames.data[reader->function];
	if (frame.kind == FRAME_MARKER)
		return reader->function;
	frame.file = reader->slots[FILE_OF_LINES];
	frame.line = line_or_zero((int64_t)reader->line);
	return builder_frame(reader->builder, frame);
}

/* Costs at the end of a line may be left out, and are then 0. */
static struct error *read_costs(struct reader *reader, struct str line)
{
	struct callgrind_header *header = &reader->header;
	if (reader->slots[FUNCTION] == NO_ID)
		return error_new("costs come before any fn= line");
	if (!read_positions(reader, &line))
		return error_new("the line must start with %zu position(s)", header->positions);
	bool is_call = reader->in_call;
	reader->in_call = false;
	if (!is_call && reader->function == NO_ID)
		return NULL;
	uint32_t target = is_call ? take_callee(reader) : frame_of_line(reader);
	for (size_t column = 0; column < header->event_of_column.len; column++) {
		struct str word = str_next_word(&line);
		cost_t cost = 0;
		if (word.len && !str_equal(word, STR(".")) && !callgrind_parse_number(word, &cost))
			return error_new("'%.*s' is not a cost", STR_ARG(str_head(word, 40)));
		struct graph *graph = &header->events.data[header->event_of_column.data[column]].graph;
		if (is_call && (cost || column < EVENTS_WITH_ALL_CALLS))
			graph_add_call(graph, reader->function, target, cost, reader->call_count);
		else if (cost)
			graph_add_cost(graph, reader->function, target, cost);
		if (!word.len && (!is_call || column >= EVENTS_WITH_ALL_CALLS))
			break;
	}
	return NULL;
}

static struct error *read_line(struct reader *reader, struct str line, uint64_t number)
{
	if (!line.len || line.ptr[0] == '#')
		return NULL;
	if (reader->header.events.len &&
	    (char_is_digit(line.ptr[0]) || str_find_char(STR("+-*"), line.ptr[0])))
		return read_costs(reader, line);
	size_t len = 0;
	while (len < line.len && line.ptr[len] >= 'a' && line.ptr[len] <= 'z')
		len++;
	struct str key = str_head(line, len), value = str_skip(line, len);
	if (str_strip_prefix(&value, STR(":")))
		return callgrind_header_read(&reader->header, key, str_trim(value));
	if (str_strip_prefix(&value, STR("="))) {
		for (size_t i = 0; i < ARRAY_LEN(name_keys); i++)
			if (str_equal(key, name_keys[i].key))
				return read_assignment(reader, &name_keys[i], value);
		return str_equal(key, STR("calls")) ? read_call_count(reader, value) : NULL;
	}
	stray_lines_add(&reader->strays, number);
	return NULL;
}

/* Valgrind and Cairn end a file with its totals. Elsewhere only the summary can show that some is missing. */
static bool is_cut_short(const struct reader *reader)
{
	const struct callgrind_header *header = &reader->header;
	if (reader->in_call || header->has_totals)
		return reader->in_call;
	return header->creator == CREATOR_VALGRIND || header->creator == CREATOR_CAIRN ||
	       (header->creator == CREATOR_PMCSTAT && header->events.len &&
		header->events.data[0].summary > header->events.data[0].graph.total);
}

static struct error *add_event(struct reader *reader, struct callgrind_event *event, const char *path)
{
	struct builder *builder = reader->builder;
	const struct metric *metric = &builder->profile->metrics.data[event->metric];
	const char *name = profile_string(builder->profile, metric->name);
	if (metric->decimals)
		return error_new("%s: '%s' cannot be merged with fractional counts", path, name);
	if (reader->header.has_totals && event->totals != event->graph.total)
		builder_warn(builder, "%s: the costs of %s add up to %s, but the file's totals say %s", path,
			     name, cost_text(event->graph.total, 0).digits,
			     cost_text(event->totals, 0).digits);
	TRY(error_wrap(graph_add_edges(&event->graph, builder, event->metric), "%s: %s", path, name));
	graph_add_estimates(&event->graph, builder, event->metric, PATH_BUDGET / reader->header.events.len);
	return NULL;
}

struct error *callgrind_read(const struct source *source, struct builder *builder)
{
	SCOPED(reader_deinit) struct reader reader = {.builder = builder};
	callgrind_header_init(&reader.header, builder);
	memset(reader.slots, 0xff, sizeof reader.slots);
	reader.slots[OBJECT] = reader.slots[FILE_OF_LINES] = 0;
	bool ends_in_fragment = false;
	for (struct str line; input_line(source->input, &line);) {
		uint64_t number = input_line_number(source->input);
		AUTO(error_destroy) struct error *err = read_line(&reader, str_trim(line), number);
		ends_in_fragment = err && !input_line_was_ended(source->input);
		if (err && !ends_in_fragment)
			return error_wrap(TAKE(err), "%s:%" PRIu64, source->path, number);
	}
	if (!reader.header.events.len)
		return error_new("%s: there is no events: line", source->path);
	if (ends_in_fragment || is_cut_short(&reader))
		import_warn_cut_short(builder, source->path);
	stray_lines_warn(&reader.strays, builder, source->path, "in callgrind format");
	vec_foreach (event, &reader.header.events)
		TRY(add_event(&reader, event, source->path));
	if (builder->profile->edges.len)
		builder_warn(builder,
			     "callgrind files have no call paths: the costs of functions and of direct calls "
			     "are exact, but trees, flame graphs, stacks and filtered figures are estimates");
	return NULL;
}
