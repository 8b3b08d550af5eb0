#include <inttypes.h>
#include <sys/param.h>

#include "base/bounds.h"
#include "formats/import.h"
#include "formats/ledger.h"
#include "formats/pprof/tables.h"
#include "resolve/resolver.h"

enum label_meaning { MEANS_THREAD_NAME, MEANS_PROCESS_NAME, MEANS_TID, MEANS_PID };

/* There is no standard for these keys. */
static const struct known_label {
	const char *key;
	enum label_meaning meaning;
} known_labels[] = {
	{"thread", MEANS_THREAD_NAME},	    {"thread name", MEANS_THREAD_NAME},
	{"thread_name", MEANS_THREAD_NAME}, {"thread.name", MEANS_THREAD_NAME},
	{"thread_comm", MEANS_THREAD_NAME}, {"process", MEANS_PROCESS_NAME},
	{"comm", MEANS_PROCESS_NAME},	    {"tid", MEANS_TID},
	{"thread id", MEANS_TID},	    {"thread_id", MEANS_TID},
	{"thread.id", MEANS_TID},	    {"pid", MEANS_PID},
};

struct column {
	uint32_t metric;
	unsigned decimals;
};

struct reader {
	struct builder *builder;
	struct pprof_tables tables;
	VEC(struct column) columns;
	VEC(struct label) labels;
	uint32_t count_column; /* says how many samples a record stands for; or NO_ID */
	size_t stack_budget;
};

static void reader_deinit(struct reader *reader)
{
	pprof_tables_deinit(&reader->tables);
	vec_deinit(&reader->columns);
	vec_deinit(&reader->labels);
}

static void make_column(struct reader *reader, uint32_t position)
{
	const Pprof__ValueType *type = reader->tables.message->sample_types[position];
	struct str name = pprof_text(&reader->tables, type->name_text);
	struct str unit = pprof_text(&reader->tables, type->unit_text);
	unsigned decimals = str_strip_prefix(&unit, STR(MILLIONTHS_PREFIX)) ? FRACTION_DECIMALS : 0;
	bool counts = str_equal(name, STR("samples")) &&
		      (str_equal(unit, STR("count")) || str_equal(unit, STR("samples")));
	if (counts && !decimals)
		reader->count_column = position;
	uint32_t metric =
		builder_metric(reader->builder, name, unit, counts ? METRIC_COUNTED : METRIC_SAMPLED);
	reader->columns.data[position] = (struct column){metric, decimals};
}

static struct error *make_columns(struct reader *reader)
{
	const Pprof__Profile *message = reader->tables.message;
	if (!message->n_sample_types)
		return error_new("it has no sample types");
	if (message->n_sample_types > MAX_METRICS)
		return error_new("more sample types than the limit of %d", MAX_METRICS);
	/* pprof shows the last type unless the profile names another. */
	uint32_t preferred = (uint32_t)message->n_sample_types - 1;
	for (uint32_t i = 0; i < message->n_sample_types; i++)
		if (message->sample_types[i]->name_text == message->default_type_text)
			preferred = i;
	vec_resize(&reader->columns, message->n_sample_types, 0);
	for (uint32_t i = 0; i < message->n_sample_types; i++)
		make_column(reader, i);
	struct profile *profile = reader->builder->profile;
	profile->preferred_metric = profile->metrics.data[reader->columns.data[preferred].metric].name;
	return TAKE(reader->tables.error);
}

static void apply_label(struct reader *reader, const Pprof__Label *label, enum label_meaning meaning,
			struct thread *thread)
{
	struct str text = pprof_text(&reader->tables, label->value_text);
	int64_t number = label->number;
	if (meaning == MEANS_THREAD_NAME)
		thread->name = builder_string(reader->builder, text);
	else if (meaning == MEANS_PROCESS_NAME)
		thread->process_name = builder_string(reader->builder, text);
	else if (!text.len || str_to_i64(text, &number))
		*(meaning == MEANS_TID ? &thread->tid : &thread->pid) = number;
}

static uint32_t labelled_thread(struct reader *reader, const Pprof__Sample *record)
{
	struct thread thread = {.pid = NO_PID, .tid = NO_PID};
	for (size_t i = 0; i < record->n_labels; i++) {
		struct str key = pprof_text(&reader->tables, record->labels[i]->key_text);
		for (size_t known = 0; known < ARRAY_LEN(known_labels); known++)
			if (str_equal(key, str_from(known_labels[known].key)))
				apply_label(reader, record->labels[i], known_labels[known].meaning, &thread);
	}
	return builder_thread(reader->builder, thread);
}

static uint32_t string_at(struct reader *reader, int64_t position)
{
	return builder_string(reader->builder, pprof_text(&reader->tables, position));
}

static uint32_t label_set(struct reader *reader, const Pprof__Sample *record)
{
	reader->labels.len = 0;
	for (size_t i = 0; i < record->n_labels; i++) {
		const Pprof__Label *given = record->labels[i];
		struct label label =
			label_text(string_at(reader, given->key_text), string_at(reader, given->value_text));
		if (!label.text) {
			label = label_number(label.name, given->number);
			label.text = string_at(reader, given->unit_text);
		}
		vec_push(&reader->labels, label);
	}
	return builder_labels(reader->builder, reader->labels.data, reader->labels.len);
}

static struct error *add_record(struct reader *reader, const Pprof__Sample *record)
{
	if (record->n_values != reader->columns.len)
		return error_new("it has %zu values for %zu sample types", record->n_values,
				 reader->columns.len);
	struct sample sample = sample_untimed(0, EMPTY_STACK, 0);
	for (size_t i = record->n_location_ids; i--;) {
		sample.stack = pprof_push_location(&reader->tables, reader->builder, sample.stack,
						   record->location_ids[i]);
		if (reader->builder->profile->stacks.len > reader->stack_budget)
			return error_new("its inlined frames expand far beyond the size of the file");
	}
	sample.thread = labelled_thread(reader, record);
	sample.labels = label_set(reader, record);
	if (reader->count_column != NO_ID)
		builder_set_count(reader->builder, &sample,
				  (uint32_t)MIN(cost_abs(record->values[reader->count_column]), UINT32_MAX));
	for (size_t i = 0; i < record->n_values; i++) {
		sample.metric = reader->columns.data[i].metric;
		sample.weight = record->values[i];
		if (sample.weight)
			import_sample(reader->builder, sample, reader->columns.data[i].decimals);
	}
	return TAKE(reader->tables.error);
}

static struct error *read_records(struct reader *reader, struct str bytes)
{
	struct cursor cursor = cursor_over("", bytes, 0);
	for (struct pprof_field field; pprof_next_field(&cursor, &field);) {
		if (field.number != PPROF_SAMPLES_FIELD)
			continue;
		Pprof__Sample *record =
			pprof__sample__unpack(NULL, field.payload.len, (const uint8_t *)field.payload.ptr);
		struct error *err = record ? add_record(reader, record) : error_new("it is damaged");
		pprof__sample__free_unpacked(record, NULL);
		TRY(error_wrap(err, "the sample at byte %" PRIu64, cursor.offset - field.whole.len));
	}
	return NULL;
}

static struct error *read_message(struct reader *reader, struct str bytes, const struct read_options *options,
				  bool *cut_short)
{
	struct cursor cursor = cursor_over("", bytes, 0);
	SCOPED(strbuf_deinit) struct strbuf fields = {0};
	for (struct pprof_field field; pprof_next_field(&cursor, &field);)
		if (field.number != PPROF_SAMPLES_FIELD)
			strbuf_add(&fields, field.whole);
	if (cursor.left)
		return error_new("byte %" PRIu64 ": not a field of a pprof profile", cursor.offset);
	*cut_short = cursor.failed;
	TRY(pprof_tables_load(&reader->tables, strbuf_str(&fields), reader->builder, options));
	TRY(make_columns(reader));
	struct profile *profile = reader->builder->profile;
	int64_t time = reader->tables.message->time_nanos;
	if (!profile->wall_zero && !profile->samples.len && !profile->calls.len && time > 0 &&
	    time <= MAX_TIME)
		profile->wall_zero = time;
	return read_records(reader, bytes);
}

struct error *pprof_read(const struct source *source, struct builder *builder)
{
	/* A byte names a location, and real locations average two or three frames. */
	enum { FRAMES_PER_BYTE = 64 };
	struct str bytes;
	TRY(import_whole_input(source->input, &bytes));
	size_t first_sample = builder->profile->samples.len;
	SCOPED(reader_deinit)
	struct reader reader = {.builder = builder,
				.count_column = NO_ID,
				.stack_budget = builder->profile->stacks.len + bytes.len * FRAMES_PER_BYTE};
	bool cut_short = false;
	struct error *err = read_message(&reader, bytes, source->options, &cut_short);
	if (err)
		return error_wrap(err, "%s%s", source->path,
				  cut_short ? " is cut short before the end of its tables" : "");
	if (cut_short)
		import_warn_cut_short(builder, source->path);
	if (reader.tables.resolver)
		resolver_finish(reader.tables.resolver);
	import_mark_truncated(builder, first_sample);
	return NULL;
}
