/* OpenTelemetry's profiles: the row of the format, and its reader. See otlp.proto. */
#include "base/cursor.h"
#include "formats/import.h"
#include "formats/ledger.h"
#include "formats/otlp/tables.h"
#include "formats/otlp/write.h"
#include "resolve/resolver.h"

/* A resource's attributes are repeated in each of its samples. */
enum { MOST_RESOURCE_LABELS = 128 };

/* What attributes say of a sample. */
struct context {
	struct thread thread;
	VEC(struct label) labels;
};

struct reader {
	struct otlp_tables tables;
	struct context resource, sample;
	uint32_t metric;
	unsigned decimals;
};

static void reader_deinit(struct reader *reader)
{
	otlp_tables_deinit(&reader->tables);
	vec_deinit(&reader->resource.labels);
	vec_deinit(&reader->sample.labels);
}

static void add_text_label(struct builder *builder, struct context *context, struct str key, struct str text)
{
	vec_push(&context->labels, label_text(builder_string(builder, key), builder_string(builder, text)));
}

static void take_attribute(struct otlp_tables *tables, struct context *context, struct str key,
			   const Otlp__Value *value, struct str unit)
{
	struct builder *builder = tables->builder;
	struct str text = otlp_value_text(tables, value);
	Otlp__Value__KindCase kind = value ? value->kind_case : OTLP__VALUE__KIND__NOT_SET;
	if (str_equal(key, STR(KEY_THREAD))) {
		context->thread.name = builder_string(builder, text);
	} else if (str_equal(key, STR(KEY_PROCESS))) {
		context->thread.process_name = builder_string(builder, text);
	} else if (kind == OTLP__VALUE__KIND_NUMBER &&
		   (str_equal(key, STR(KEY_PID)) || str_equal(key, STR(KEY_TID)))) {
		*(str_equal(key, STR(KEY_PID)) ? &context->thread.pid : &context->thread.tid) = value->number;
	} else if (kind == OTLP__VALUE__KIND_NUMBER) {
		vec_push(&context->labels, label_number(builder_string(builder, key), value->number));
		vec_last(&context->labels).text = builder_string(builder, unit);
	} else if (kind == OTLP__VALUE__KIND_REAL) {
		AUTO(free) char *digits = xasprintf("%g", value->real);
		add_text_label(builder, context, key, str_from(digits));
	} else if (kind == OTLP__VALUE__KIND_FLAG || text.len) {
		add_text_label(builder, context, key,
			       text.len	     ? text
			       : value->flag ? STR("true")
					     : STR("false"));
	}
}

static void take_link(struct reader *reader, const Otlp__Link *link)
{
	const struct {
		const char *key;
		struct str id;
	} ids[] = {{"trace_id", wire_str(link->trace_id)}, {"span_id", wire_str(link->span_id)}};
	for (size_t i = 0; i < ARRAY_LEN(ids); i++) {
		SCOPED(strbuf_deinit) struct strbuf hex = {0};
		strbuf_add_hex(&hex, str_head(ids[i].id, 16));
		add_text_label(reader->tables.builder, &reader->sample, str_from(ids[i].key),
			       strbuf_str(&hex));
	}
}

static struct sample identity_of(struct reader *reader, const Otlp__Sample *given)
{
	struct otlp_tables *tables = &reader->tables;
	struct context *context = &reader->sample;
	context->thread = reader->resource.thread;
	context->labels.len = 0;
	for (size_t i = 0; i < given->n_attributes; i++) {
		const Otlp__Attribute *attribute = otlp_attribute_at(tables, given->attributes[i]);
		take_attribute(tables, context, otlp_text_at(tables, attribute->key_text), attribute->value,
			       otlp_text_at(tables, attribute->unit_text));
	}
	if (given->link)
		take_link(reader, otlp_link_at(tables, given->link));
	vec_append(&context->labels, reader->resource.labels.data,
		   MIN(reader->resource.labels.len, MOST_RESOURCE_LABELS));
	struct sample sample = sample_untimed(reader->metric, otlp_stack_at(tables, given->stack), 0);
	sample.thread = builder_thread(tables->builder, context->thread);
	sample.labels = builder_labels(tables->builder, context->labels.data, context->labels.len);
	return sample;
}

static struct error *read_sample(struct reader *reader, const Otlp__Sample *given)
{
	if (given->n_values && given->n_times && given->n_values != given->n_times)
		return error_new("it has %zu values for %zu times", given->n_values, given->n_times);
	struct builder *builder = reader->tables.builder;
	struct sample sample = identity_of(reader, given);
	for (size_t i = 0; i < MAX(given->n_values, given->n_times); i++) {
		if (given->n_times && given->times[i] > MAX_TIME)
			return error_new("one of its times is after the year 2100");
		if (given->n_times && !builder->profile->wall_zero && !builder->profile->samples.len)
			builder->profile->wall_zero = (int64_t)given->times[i];
		sample.time =
			given->n_times ? (int64_t)given->times[i] - builder->profile->wall_zero : NO_TIME;
		sample.weight = given->n_values ? given->values[i] : 1;
		if (sample.weight)
			import_sample(builder, sample, reader->decimals);
	}
	return TAKE(reader->tables.error);
}

static void choose_metric(struct reader *reader, const Otlp__Profile *given)
{
	struct otlp_tables *tables = &reader->tables;
	struct str name = otlp_value_text(
		tables, otlp_find_value(tables, given->attributes, given->n_attributes, KEY_METRIC));
	const Otlp__Value *traits =
		otlp_find_value(tables, given->attributes, given->n_attributes, KEY_TRAITS);
	name = name.len ? name : otlp_text_at(tables, given->sample_type->name_text);
	struct str unit = otlp_text_at(tables, given->sample_type->unit_text);
	reader->decimals = str_strip_prefix(&unit, STR(MILLIONTHS_PREFIX)) ? FRACTION_DECIMALS : 0;
	bool counts = str_equal(name, STR("samples")) &&
		      (str_equal(unit, STR("count")) || str_equal(unit, STR("samples")));
	reader->metric =
		builder_metric(tables->builder, name, unit, counts ? METRIC_COUNTED : METRIC_SAMPLED);
	if (traits && traits->kind_case == OTLP__VALUE__KIND_NUMBER && !counts && !reader->decimals)
		builder_metric_traits(tables->builder, reader->metric, (unsigned)traits->number);
	struct profile *profile = tables->builder->profile;
	if (!profile->preferred_metric)
		profile->preferred_metric = profile->metrics.data[reader->metric].name;
}

static struct error *read_profile(struct reader *reader, const Otlp__Profile *given)
{
	if (!given->sample_type)
		return error_new("a profile has no sample type");
	choose_metric(reader, given);
	struct profile *profile = reader->tables.builder->profile;
	if (given->time && given->time <= MAX_TIME && given->duration <= MAX_TIME - given->time) {
		if (!profile->wall_zero && !profile->samples.len && !profile->calls.len)
			profile->wall_zero = (int64_t)given->time;
		int64_t start = (int64_t)given->time - profile->wall_zero;
		vec_push(&profile->recorded, (struct interval){start, start + (int64_t)given->duration});
	}
	for (size_t i = 0; i < given->n_samples; i++)
		TRY(error_wrap(read_sample(reader, given->samples[i]), "sample %zu", i + 1));
	return TAKE(reader->tables.error);
}

/* With one resource, its host is the profile's. With several, each sample gets it as a label. */
static struct error *read_resource(struct reader *reader, const Otlp__ResourceProfiles *given, bool is_alone)
{
	struct otlp_tables *tables = &reader->tables;
	reader->resource.thread = (struct thread){.pid = NO_PID, .tid = NO_PID};
	reader->resource.labels.len = 0;
	for (size_t i = 0; given->resource && i < given->resource->n_attributes; i++) {
		const Otlp__KeyValue *pair = given->resource->attributes[i];
		struct str key = pair->key.len ? wire_str(pair->key) : otlp_text_at(tables, pair->key_text);
		if (is_alone && str_equal(key, STR(KEY_HOST)))
			tables->builder->profile->host.name =
				builder_string(tables->builder, otlp_value_text(tables, pair->value));
		else
			take_attribute(tables, &reader->resource, key, pair->value, STR(""));
	}
	for (size_t scope = 0; scope < given->n_scopes; scope++)
		for (size_t i = 0; i < given->scopes[scope]->n_profiles; i++)
			TRY(read_profile(reader, given->scopes[scope]->profiles[i]));
	return NULL;
}

static struct error *read_data(const Otlp__Data *data, size_t size, const struct source *source,
			       struct builder *builder)
{
	/* A byte names a location, and real locations average two or three frames. */
	enum { FRAMES_PER_BYTE = 64 };
	if (!data->dictionary)
		return error_new("it has no dictionary: it is cut short, or from OTLP before 1.7");
	SCOPED(reader_deinit)
	struct reader reader = {
		.tables = {data->dictionary, builder, source->options,
			   .stack_budget = builder->profile->stacks.len + size * FRAMES_PER_BYTE}};
	otlp_tables_load(&reader.tables);
	TRY(TAKE(reader.tables.error));
	size_t first_sample = builder->profile->samples.len;
	for (size_t i = 0; i < data->n_resources; i++)
		TRY(error_wrap(read_resource(&reader, data->resources[i], data->n_resources == 1),
			       "resource %zu", i + 1));
	if (reader.tables.resolver)
		resolver_finish(reader.tables.resolver);
	import_mark_truncated(builder, first_sample);
	return NULL;
}

static struct error *read_otlp(const struct source *source, struct builder *builder)
{
	struct str bytes;
	TRY(import_whole_input(source->input, &bytes));
	Otlp__Data *data = otlp__data__unpack(NULL, bytes.len, (const uint8_t *)bytes.ptr);
	struct error *err = data ? read_data(data, bytes.len, source, builder)
				 : error_new("these OTLP profiles are cut short or damaged, or from an "
					     "earlier version of the schema");
	otlp__data__free_unpacked(data, NULL);
	return error_wrap(err, "%s", source->path);
}

/* Narrows the cursor to the first field of this number, passing over those with a lower one. It need not be
 * whole. */
static bool enter_field(struct cursor *cursor, uint64_t number)
{
	for (;;) {
		uint64_t tag = cursor_uleb(cursor), size = cursor_uleb(cursor);
		if (cursor->failed || (tag & 7) != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED ||
		    tag >> 3 > number || tag < 8)
			return false;
		struct cursor field = cursor_slice(cursor, MIN(size, cursor->left));
		if (tag >> 3 == number) {
			*cursor = field;
			return true;
		}
	}
}

/* There is no magic number. The first profile starts with its sample type, where a trace's span has an id. */
static enum fit sniff(struct str head)
{
	enum { LONGEST_VALUE_TYPE = 12 };
	struct cursor cursor = cursor_over("", head, 0);
	return enter_field(&cursor, 1) && enter_field(&cursor, 2) && enter_field(&cursor, 2) &&
			       enter_field(&cursor, 1) && cursor.left <= LONGEST_VALUE_TYPE
		       ? FIT_CERTAIN
		       : FIT_NONE;
}

const struct format otlp_format = {
	.name = "otlp",
	.description = "OpenTelemetry's profiles, as protobuf",
	.is_binary = true,
	.sniff = sniff,
	.read = read_otlp,
	.writes_all_metrics = true,
	.write = otlp_write,
};
