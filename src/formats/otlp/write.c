#include "formats/otlp/write.h"

#include <xxhash.h>

#include "base/map.h"
#include "formats/export.h"
#include "formats/ledger.h"
#include "formats/otlp/wire.h"
#include "profile/labels.h"

enum { RESOURCES_FIELD = 1, DICTIONARY_FIELD = 2, SCOPES_FIELD = 2, PROFILES_FIELD = 2 };

/* One sample of the profile, or a trace's tally. */
struct observation {
	uint32_t thread, labels, stack;
	int64_t time;
	cost_t value;
};

/* The profile of one metric. */
struct series {
	struct otlp_stacks *stacks;
	const struct view *view;
	const struct metric *metric;
	bool is_own; /* the view's metric, which its weighting applies to */
	VEC(struct observation) observations;
	bool has_times; /* all have one, on the wall clock */
	cost_t total, samples;
	struct strbuf packed;
};

static void series_deinit(struct series *series)
{
	vec_deinit(&series->observations);
	strbuf_deinit(&series->packed);
}

void otlp_message_init(struct otlp_message *message)
{
	*message = (struct otlp_message){0};
	otlp_dictionary_init(&message->dictionary);
}

void otlp_message_deinit(struct otlp_message *message)
{
	otlp_dictionary_deinit(&message->dictionary);
	strbuf_deinit(&message->resources);
}

static void observe(struct series *series, uint32_t metric)
{
	const struct view *view = series->view;
	series->has_times = view->profile->wall_zero && !(series->is_own && view->is_trace);
	if (series->is_own && view->is_trace)
		vec_foreach (tally, &view->tallies)
			vec_push(&series->observations,
				 (struct observation){tally->thread, 0, tally->stack, NO_TIME, tally->self});
	vec_foreach (whole, &view->profile->samples) {
		uint32_t stack = whole->metric == metric ? view_sample_stack(view, whole) : NO_ID;
		if (stack == NO_ID)
			continue;
		struct sample sample = *whole;
		view_clip_sample(view, &sample);
		cost_t value = series->is_own ? view_sample_cost(view, whole) : sample.weight;
		vec_push(&series->observations,
			 (struct observation){sample.thread, sample.labels, stack, sample.time, value});
		series->has_times &= sample.time != NO_TIME;
		series->total += value;
		series->samples += sample_count(view->profile, whole);
	}
}

static int compare_identities(const struct observation *a, const struct observation *b)
{
	const int verdicts[] = {COMPARE(a->thread, b->thread), COMPARE(a->labels, b->labels),
				COMPARE(a->stack, b->stack)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

static int compare_observations(const void *left, const void *right, void *context)
{
	(void)context;
	const struct observation *a = left, *b = right;
	return compare_identities(a, b) ?: COMPARE(a->time, b->time);
}

typedef VEC(int32_t) position_vec;

/* A sample may have each key only once. */
static void list_attributes(const struct series *series, const struct observation *first,
			    position_vec *attributes)
{
	struct otlp_dictionary *dictionary = series->stacks->dictionary;
	const struct profile *profile = series->view->profile;
	const struct label_set *set = &profile->label_sets.data[first->labels];
	for (uint32_t i = set->first; i < set->first + set->len; i++) {
		const struct label *label = &profile->labels.data[i];
		struct str key = profile_str(profile, label->name), text = profile_str(profile, label->text);
		if (key.len && label_find(profile, first->labels, label->name) == label)
			vec_push(attributes,
				 label->kind == LABEL_TEXT
					 ? otlp_text_attribute(dictionary, key, text)
					 : otlp_number_attribute(dictionary, key, label->number, text));
	}
	const struct thread *thread = &profile->threads.data[first->thread];
	const struct {
		const char *key;
		uint32_t name;
		int64_t id;
	} facts[] = {{KEY_THREAD, thread->name, NO_PID},
		     {KEY_PROCESS, thread->process_name, NO_PID},
		     {KEY_PID, 0, thread->pid},
		     {KEY_TID, 0, thread->tid}};
	for (size_t i = 0; i < ARRAY_LEN(facts); i++) {
		struct str key = str_from(facts[i].key);
		if (label_find(profile, first->labels, label_name(profile, key.ptr)))
			continue;
		if (facts[i].name)
			vec_push(attributes,
				 otlp_text_attribute(dictionary, key, profile_str(profile, facts[i].name)));
		else if (facts[i].id != NO_PID)
			vec_push(attributes, otlp_number_attribute(dictionary, key, facts[i].id, STR("")));
	}
}

/* The observations have one identity. Without times they are summed. */
static struct error *pack_sample(struct series *series, const struct observation *first,
				 const struct observation *end)
{
	AUTO_VEC VEC(int64_t) values = {0};
	AUTO_VEC u64_vec times = {0};
	cost_t sum = 0;
	for (const struct observation *at = first; at < end; at++) {
		sum += at->value;
		if (!series->has_times)
			continue;
		vec_push(&values, (int64_t)at->value);
		vec_push(&times, (uint64_t)series->view->profile->wall_zero + (uint64_t)at->time);
	}
	if (!series->has_times && sum != (int64_t)sum)
		return error_new("the cost of one stack is too large for OTLP's 64 bits");
	if (!series->has_times)
		vec_push(&values, (int64_t)sum);
	AUTO_VEC position_vec attributes = {0};
	list_attributes(series, first, &attributes);
	Otlp__Sample sample = OTLP__SAMPLE__INIT;
	sample.stack = otlp_stack(series->stacks, first->stack);
	sample.attributes = attributes.data;
	sample.n_attributes = attributes.len;
	sample.values = values.data;
	sample.n_values = values.len;
	sample.times = times.data;
	sample.n_times = times.len;
	Otlp__Profile piece = OTLP__PROFILE__INIT;
	piece.samples = (Otlp__Sample *[]){&sample};
	piece.n_samples = 1;
	wire_add_message(&series->packed, &piece);
	return NULL;
}

static Otlp__ValueType value_type(const struct series *series, const char *name, position_vec *attributes)
{
	const struct view *view = series->view;
	struct otlp_dictionary *dictionary = series->stacks->dictionary;
	const char *unit = series->is_own ? view->unit : profile_string(view->profile, series->metric->unit);
	bool has_decimals = series->is_own ? view->decimals : series->metric->decimals;
	bool counts = !has_decimals && (strcmp(unit, "samples") == 0 || strcmp(unit, "calls") == 0);
	AUTO(free)
	char *whole_unit = xasprintf("%s%s", has_decimals ? MILLIONTHS_PREFIX : "", counts ? "count" : unit);
	AUTO(free) char *type_name = export_type_name(name, unit);
	if (strcmp(type_name, name) != 0)
		vec_push(attributes, otlp_text_attribute(dictionary, STR(KEY_METRIC), str_from(name)));
	if (series->metric->traits && strcmp(unit, profile_string(view->profile, series->metric->unit)) == 0)
		vec_push(attributes,
			 otlp_number_attribute(dictionary, STR(KEY_TRAITS), series->metric->traits, STR("")));
	Otlp__ValueType type = OTLP__VALUE_TYPE__INIT;
	type.name_text = otlp_text(dictionary, str_from(type_name));
	type.unit_text = otlp_text(dictionary, str_from(whole_unit));
	return type;
}

static void pack_header(struct series *series)
{
	const struct view *view = series->view;
	AUTO_VEC position_vec attributes = {0};
	const char *name = profile_string(view->profile, series->metric->name);
	Otlp__ValueType type = value_type(series, *name ? name : "samples", &attributes);
	Otlp__Profile header = OTLP__PROFILE__INIT;
	header.sample_type = header.period_type = &type;
	bool has_period =
		series->metric->kind == METRIC_SAMPLED && !series->metric->traits && series->samples;
	header.period = has_period ? (int64_t)MIN(MAX(series->total / series->samples, 1), INT64_MAX) : 1;
	struct interval times = export_times(view);
	header.time =
		view->profile->wall_zero ? (uint64_t)view->profile->wall_zero + (uint64_t)times.start : 0;
	/* The end is not part of it. */
	header.duration = (uint64_t)(times.end - times.start) + series->has_times;
	header.attributes = attributes.data;
	header.n_attributes = attributes.len;
	wire_add_message(&series->packed, &header);
}

/* The id follows from the contents, so that a server can tell a profile that is sent again. */
static void pack_id(struct series *series, struct str resource)
{
	XXH128_hash_t id =
		XXH3_128bits_withSeed(series->packed.data, series->packed.len, hash_bytes(resource));
	Otlp__Profile piece = OTLP__PROFILE__INIT;
	piece.id = (ProtobufCBinaryData){sizeof id, (uint8_t *)&id};
	wire_add_message(&series->packed, &piece);
}

static struct error *add_profile(struct otlp_stacks *stacks, uint32_t metric, struct str resource,
				 struct strbuf *scope)
{
	static const struct metric no_metric;
	const struct view *view = stacks->view;
	SCOPED(series_deinit)
	struct series series = {.stacks = stacks,
				.view = view,
				.metric = metric == NO_ID ? &no_metric : &view->profile->metrics.data[metric],
				.is_own = metric == view->metric};
	observe(&series, metric);
	vec_sort(&series.observations, compare_observations, NULL);
	pack_header(&series);
	const struct observation *all = series.observations.data;
	for (size_t first = 0, end = 0; first < series.observations.len; first = end) {
		while (end < series.observations.len && !compare_identities(&all[first], &all[end]))
			end++;
		TRY(pack_sample(&series, all + first, all + end));
	}
	pack_id(&series, resource);
	wire_add_field(scope, PROFILES_FIELD, strbuf_str(&series.packed));
	return NULL;
}

static void pack_resource(const pair_vec *attributes, struct strbuf *out)
{
	SCOPED(strbuf_deinit) struct strbuf packed = {0};
	vec_foreach (pair, attributes) {
		Otlp__Value value = OTLP__VALUE__INIT;
		value.kind_case = OTLP__VALUE__KIND_STRING;
		value.string = wire_bytes(pair->value);
		Otlp__KeyValue attribute = OTLP__KEY_VALUE__INIT;
		attribute.key = wire_bytes(pair->name);
		attribute.value = &value;
		Otlp__Resource piece = OTLP__RESOURCE__INIT;
		piece.attributes = (Otlp__KeyValue *[]){&attribute};
		piece.n_attributes = 1;
		wire_add_message(&packed, &piece);
	}
	wire_add_field(out, 1, strbuf_str(&packed));
}

struct error *otlp_message_add(struct otlp_message *message, const struct view *view,
			       const pair_vec *attributes)
{
	SCOPED(strbuf_deinit) struct strbuf resource = {0}, scope = {0};
	pack_resource(attributes, &resource);
	Otlp__Scope cairn = OTLP__SCOPE__INIT;
	cairn.name = wire_bytes(STR(EXPORTER));
	cairn.version = wire_bytes(STR(CAIRN_VERSION));
	Otlp__ScopeProfiles head = OTLP__SCOPE_PROFILES__INIT;
	head.scope = &cairn;
	wire_add_message(&scope, &head);

	SCOPED(otlp_stacks_deinit) struct otlp_stacks stacks;
	otlp_stacks_init(&stacks, &message->dictionary, view);
	TRY(add_profile(&stacks, view->metric, strbuf_str(&resource), &scope));
	for (uint32_t metric = 0; metric < view->profile->metrics.len; metric++)
		if (export_includes_metric(view, metric))
			TRY(add_profile(&stacks, metric, strbuf_str(&resource), &scope));
	wire_add_field(&resource, SCOPES_FIELD, strbuf_str(&scope));
	wire_add_field(&message->resources, RESOURCES_FIELD, strbuf_str(&resource));
	return NULL;
}

void otlp_message_pack(const struct otlp_message *message, struct strbuf *out)
{
	SCOPED(strbuf_deinit) struct strbuf dictionary = {0};
	otlp_dictionary_pack(&message->dictionary, &dictionary);
	strbuf_add(out, strbuf_str(&message->resources));
	wire_add_field(out, DICTIONARY_FIELD, strbuf_str(&dictionary));
}

struct error *otlp_write(const struct view *view, const struct write_options *options, FILE *out)
{
	(void)options;
	AUTO_VEC pair_vec attributes = {0};
	if (view->profile->host.name)
		vec_push(&attributes,
			 (struct text_pair){STR(KEY_HOST),
					    profile_str(view->profile, view->profile->host.name)});
	SCOPED(otlp_message_deinit) struct otlp_message message;
	otlp_message_init(&message);
	TRY(otlp_message_add(&message, view, &attributes));
	SCOPED(strbuf_deinit) struct strbuf bytes = {0};
	otlp_message_pack(&message, &bytes);
	fwrite(bytes.data, 1, bytes.len, out);
	return NULL;
}
