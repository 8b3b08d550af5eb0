#include "formats/callgrind/header.h"

#include "base/bounds.h"
#include "formats/callgrind/callgrind.h"
#include "formats/export.h"

void callgrind_header_init(struct callgrind_header *header, struct builder *builder)
{
	*header = (struct callgrind_header){.builder = builder, .counts_calls = true, .positions = 1};
}

void callgrind_header_deinit(struct callgrind_header *header)
{
	vec_foreach (event, &header->events)
		graph_deinit(&event->graph);
	vec_deinit(&header->events);
	vec_deinit(&header->event_of_column);
	strset_deinit(&header->described);
	vec_deinit(&header->descriptions);
}

bool callgrind_parse_number(struct str word, cost_t *number)
{
	bool negative = str_strip_prefix(&word, STR("-"));
	uint64_t magnitude = 0;
	bool valid = str_starts_with(word, STR("0x")) ? str_to_hex(word, &magnitude)
						      : str_to_u64(word, &magnitude);
	*number = negative ? -(cost_t)magnitude : magnitude;
	return valid;
}

static void read_creator(struct callgrind_header *header, struct str name)
{
	if (str_starts_with(name, STR("callgrind")))
		header->creator = CREATOR_VALGRIND;
	else if (str_starts_with(name, STR("pmcstat")))
		header->creator = CREATOR_PMCSTAT;
	else if (str_starts_with(name, STR(EXPORTER)))
		header->creator = CREATOR_CAIRN;
	/* pmcstat's counts are guesses from the order of the samples. */
	header->counts_calls &= header->creator != CREATOR_PMCSTAT;
}

static void read_positions(struct callgrind_header *header, struct str kinds)
{
	header->line_position = SIZE_MAX;
	header->positions = 0;
	for (struct str kind; (kind = str_next_word(&kinds)).len; header->positions++)
		if (str_equal(kind, STR("line")))
			header->line_position = header->positions;
}

/* "SHORT_NAME : DESCRIPTION" */
static void read_description(struct callgrind_header *header, struct str text)
{
	struct str name = str_trim(str_split(&text, ':'));
	if (strset_add(&header->described, name) == header->descriptions.len)
		vec_push(&header->descriptions, builder_string(header->builder, str_trim(text)));
}

/* Cairn describes an event as "NAME (UNIT)". pmcstat has a column for each CPU, and ends its name in _N. */
static uint32_t metric_of_event(struct callgrind_header *header, struct str name)
{
	struct str unit = STR("count");
	uint32_t described = strset_find(&header->described, name);
	if (header->creator == CREATOR_CAIRN && described != NO_ID) {
		struct str text = profile_str(header->builder->profile, header->descriptions.data[described]);
		const char *bracket = str_find_last_char(text, '(');
		if (bracket && str_strip_suffix(&text, STR(")"))) {
			name = str_trim(str_between(text.ptr, bracket));
			unit = str_between(bracket + 1, str_end(text));
		}
	} else if (header->creator == CREATOR_PMCSTAT) {
		const char *underscore = str_find_last_char(name, '_');
		uint64_t column;
		if (underscore && str_to_u64(str_between(underscore + 1, str_end(name)), &column))
			name = str_between(name.ptr, underscore);
		unit = STR("samples");
	}
	return builder_metric(header->builder, name, unit, METRIC_SAMPLED);
}

static struct error *read_events(struct callgrind_header *header, struct str names)
{
	header->event_of_column.len = 0;
	for (struct str name; (name = str_next_word(&names)).len;) {
		uint32_t metric = metric_of_event(header, name), event = 0;
		while (event < header->events.len && header->events.data[event].metric != metric)
			event++;
		if (event == header->events.len)
			vec_push(&header->events, (struct callgrind_event){.metric = metric});
		if (vec_push(&header->event_of_column, event) == MAX_METRICS)
			return error_new("more events than the limit of %d", MAX_METRICS);
	}
	return NULL;
}

static void read_sums(struct callgrind_header *header, struct str sums, bool are_totals)
{
	header->has_totals |= are_totals;
	cost_t sum;
	for (size_t i = 0;
	     i < header->event_of_column.len && callgrind_parse_number(str_next_word(&sums), &sum); i++) {
		struct callgrind_event *event = &header->events.data[header->event_of_column.data[i]];
		*(are_totals ? &event->totals : &event->summary) += sum;
	}
}

struct error *callgrind_header_read(struct callgrind_header *header, struct str key, struct str value)
{
	if (str_equal(key, STR("events")))
		return read_events(header, value);
	if (str_equal(key, STR("event")))
		read_description(header, value);
	else if (str_equal(key, STR("creator")))
		read_creator(header, value);
	else if (str_equal(key, STR("cmd")))
		header->builder->profile->command = builder_string(header->builder, value);
	else if (str_equal(key, STR("positions")))
		read_positions(header, value);
	else if (str_equal(key, STR("summary")) || str_equal(key, STR("totals")))
		read_sums(header, value, str_equal(key, STR("totals")));
	else if (str_equal(key, STR("desc")) && str_equal(value, STR(CALLGRIND_UNCOUNTED)))
		header->counts_calls = false;
	return NULL;
}
