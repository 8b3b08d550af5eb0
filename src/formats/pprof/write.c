/* Everything is written before the first sample that refers to it, so the start of a file is a profile too.
 */
#include "base/map.h"
#include "formats/export.h"
#include "formats/ledger.h"
#include "formats/pprof/stream.h"
#include "profile/heap.h"
#include "profile/labels.h"

/* A stack of the view as pprof has it: one location for a frame and those inlined into it. */
struct placed_stack {
	uint32_t location; /* in `locations` */
	uint32_t callers;  /* the view's stack before the location's first frame */
};

struct writer {
	const struct view *view;
	const struct ledger *ledger;
	struct pprof_stream stream;
	const char *count_name; /* of a sample type before the ledger's, or NULL */
	uint32_t live_column;	/* of live bytes, whose number of blocks comes after the ledger's; or NO_ID */

	struct stacks locations; /* runs of frames */
	struct placed_stack *placed;
	struct map location_ids, function_ids, mapping_ids; /* each number is the id minus one */
	u64_vec path;
	VEC(int64_t) values;
	VEC(Pprof__Label) labels;
	VEC(Pprof__Label *) label_pointers;
};

static void writer_deinit(struct writer *writer)
{
	pprof_stream_deinit(&writer->stream);
	stacks_deinit(&writer->locations);
	free(writer->placed);
	map_deinit(&writer->location_ids);
	map_deinit(&writer->function_ids);
	map_deinit(&writer->mapping_ids);
	vec_deinit(&writer->path);
	vec_deinit(&writer->values);
	vec_deinit(&writer->labels);
	vec_deinit(&writer->label_pointers);
}

static int64_t text_of(struct writer *writer, const char *text)
{
	return pprof_stream_text(&writer->stream, str_from(text));
}

static int64_t string_of(struct writer *writer, uint32_t string)
{
	return pprof_stream_text(&writer->stream, profile_str(writer->view->profile, string));
}

/* True if the key is new, and so has yet to be written. */
static bool assign_id(struct map *ids, uint64_t key, uint64_t *id)
{
	size_t known = ids->entries.len;
	*id = (uint64_t)map_number(ids, key) + 1;
	return *id > known;
}

/* Addresses are the module's own, so every mapping starts at 0. */
static uint64_t mapping_id(struct writer *writer, uint32_t module_id)
{
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;
	if (!module_id || !assign_id(&writer->mapping_ids, module_id, &mapping.id))
		return mapping.id;
	const struct module *module = &writer->view->profile->modules.data[module_id];
	mapping.end = UINT64_MAX;
	mapping.path_text = string_of(writer, module->path);
	mapping.build_id_text = string_of(writer, module->build_id);
	mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlined_frames = true;
	PPROF_STREAM_APPEND(&writer->stream, mappings, &mapping);
	return mapping.id;
}

/* A line has no file but its function's, so a function is written once for each file that it has code in. */
static uint64_t function_id(struct writer *writer, uint32_t frame_id)
{
	const struct view *view = writer->view;
	const struct frame *frame = &view->profile->frames.data[frame_id];
	const struct function *function = &view->profile->functions.data[frame->function];
	uint32_t file = frame->file ? frame->file : function->file;
	Pprof__Function entry = PPROF__FUNCTION__INIT;
	if (!assign_id(&writer->function_ids, id_pair(frame->function, file), &entry.id))
		return entry.id;
	const struct symbol *symbol = &view->symbols.data[view_frame_symbol(view, frame_id)];
	entry.name_text = pprof_stream_text(&writer->stream, symbol->name);
	/* Readers would merge namesakes again by their linkage name. */
	entry.linkage_name_text =
		symbol->name.len == symbol->bare_name.len ? string_of(writer, function->linkage_name) : 0;
	entry.file_text = string_of(writer, file);
	entry.start_line = file == function->file ? function->line : 0;
	PPROF_STREAM_APPEND(&writer->stream, functions, &entry);
	return entry.id;
}

static uint64_t location_id(struct writer *writer, uint32_t run)
{
	const struct profile *profile = writer->view->profile;
	Pprof__Location location = PPROF__LOCATION__INIT;
	if (!assign_id(&writer->location_ids, run, &location.id))
		return location.id;
	const struct frame *innermost = &profile->frames.data[writer->locations.data[run].frame];
	location.address = innermost->address;
	location.mapping_id = mapping_id(writer, profile->functions.data[innermost->function].module);

	AUTO_VEC VEC(Pprof__Line) lines = {0};
	for (; run != EMPTY_STACK; run = writer->locations.data[run].parent) {
		uint32_t frame = writer->locations.data[run].frame;
		Pprof__Line line = PPROF__LINE__INIT;
		line.function_id = function_id(writer, frame);
		line.line = profile->frames.data[frame].line;
		vec_push(&lines, line);
	}
	AUTO(free) Pprof__Line **pointers = xcalloc(lines.len, sizeof *pointers);
	for (size_t i = 0; i < lines.len; i++)
		pointers[i] = &lines.data[i];
	location.lines = pointers;
	location.n_lines = lines.len;
	PPROF_STREAM_APPEND(&writer->stream, locations, &location);
	return location.id;
}

static uint32_t frame_module(const struct profile *profile, uint32_t frame)
{
	return profile->functions.data[profile->frames.data[frame].function].module;
}

static void place_stacks(struct writer *writer)
{
	const struct profile *profile = writer->view->profile;
	const struct stacks *stacks = writer->view->stacks;
	stacks_init(&writer->locations);
	writer->placed = xcalloc(stacks->len, sizeof *writer->placed);
	for (uint32_t i = 1; i < stacks->len; i++) {
		struct stack stack = stacks->data[i];
		/* A filter may have taken away the frame that it was inlined into. */
		bool continues = profile->frames.data[stack.frame].inlined && stack.parent != EMPTY_STACK &&
				 frame_module(profile, stack.frame) ==
					 frame_module(profile, stacks->data[stack.parent].frame);
		struct placed_stack start = continues ? writer->placed[stack.parent]
						      : (struct placed_stack){EMPTY_STACK, stack.parent};
		writer->placed[i] = (struct placed_stack){
			stacks_add(&writer->locations, start.location, stack.frame), start.callers};
	}
}

static Pprof__Label *add_label(struct writer *writer, struct str key)
{
	Pprof__Label label = PPROF__LABEL__INIT;
	label.key_text = pprof_stream_text(&writer->stream, key);
	vec_push(&writer->labels, label);
	return &vec_last(&writer->labels);
}

/* Unless the sample has such a label of its own, as it does if it came from pprof. */
static void add_missing_label(struct writer *writer, uint32_t set, const char *key, uint32_t string,
			      int64_t number)
{
	const struct profile *profile = writer->view->profile;
	if (label_find(profile, set, label_name(profile, key)))
		return;
	Pprof__Label *label = add_label(writer, str_from(key));
	label->value_text = string_of(writer, string);
	label->number = number;
}

static void gather_labels(struct writer *writer, const struct thread *thread, uint32_t set)
{
	const struct profile *profile = writer->view->profile;
	writer->labels.len = writer->label_pointers.len = 0;
	const struct label_set *run = &profile->label_sets.data[set];
	for (uint32_t i = run->first; i < run->first + run->len; i++) {
		const struct label *ours = &profile->labels.data[i];
		Pprof__Label *label = add_label(writer, profile_str(profile, ours->name));
		label->number = ours->number;
		*(ours->kind == LABEL_TEXT ? &label->value_text : &label->unit_text) =
			string_of(writer, ours->text);
	}
	if (thread->name)
		add_missing_label(writer, set, "thread", thread->name, 0);
	if (thread->process_name)
		add_missing_label(writer, set, "process", thread->process_name, 0);
	if (thread->pid != NO_PID)
		add_missing_label(writer, set, "pid", 0, thread->pid);
	if (thread->tid != NO_PID)
		add_missing_label(writer, set, "tid", 0, thread->tid);
	vec_foreach (label, &writer->labels)
		vec_push(&writer->label_pointers, label);
}

/* The blocks of one row have one size. */
static int64_t count_live_blocks(const struct writer *writer, size_t row)
{
	const struct profile *profile = writer->view->profile;
	const struct label *size =
		label_find(profile, writer->ledger->rows.data[row].value, label_name(profile, LABEL_SIZE));
	cost_t bytes = ledger_costs(writer->ledger, row)[writer->live_column];
	return size && size->number > 0 ? (int64_t)((bytes + size->number / 2) / size->number) : 0;
}

static void write_sample(struct writer *writer, size_t row)
{
	const struct tally *tally = &writer->ledger->rows.data[row];
	writer->path.len = writer->values.len = 0;
	for (uint32_t at = tally->stack; at != EMPTY_STACK; at = writer->placed[at].callers)
		vec_push(&writer->path, location_id(writer, writer->placed[at].location));
	if (writer->count_name)
		vec_push(&writer->values, (int64_t)(writer->view->is_trace ? tally->calls : tally->samples));
	for (size_t i = 0; i < writer->ledger->columns.len; i++)
		vec_push(&writer->values, (int64_t)ledger_costs(writer->ledger, row)[i]);
	if (writer->live_column != NO_ID)
		vec_push(&writer->values, count_live_blocks(writer, row));
	gather_labels(writer, &writer->view->profile->threads.data[tally->thread], tally->value);

	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	sample.location_ids = writer->path.data;
	sample.n_location_ids = writer->path.len;
	sample.values = writer->values.data;
	sample.n_values = writer->values.len;
	sample.labels = writer->label_pointers.data;
	sample.n_labels = writer->label_pointers.len;
	PPROF_STREAM_APPEND(&writer->stream, samples, &sample);
}

/* pprof's options for heap profiles, such as -inuse_space, look for these. */
static const char *pprof_name(const char *name)
{
	static const char *const names[][2] = {{METRIC_ALLOC_BYTES, "alloc_space"},
					       {METRIC_ALLOC_COUNT, "alloc_objects"},
					       {METRIC_LIVE_BYTES, "inuse_space"},
					       {METRIC_PEAK_BYTES, "peak_space"}};
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (strcmp(name, names[i][0]) == 0)
			return names[i][1];
	return name;
}

static Pprof__ValueType value_type(struct writer *writer, const char *name, const char *unit)
{
	bool counts = strcmp(unit, "samples") == 0 || strcmp(unit, "calls") == 0 ||
		      strcmp(unit, UNIT_ALLOCATIONS) == 0;
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
	type.name_text = text_of(writer, pprof_name(name));
	type.unit_text = text_of(writer, counts ? "count" : unit);
	return type;
}

static void write_sample_type(struct writer *writer, const char *name, const char *unit)
{
	Pprof__ValueType type = value_type(writer, name, unit);
	PPROF_STREAM_APPEND(&writer->stream, sample_types, &type);
}

/* pprof takes the first mapping for the program. */
static void write_main_mapping(struct writer *writer)
{
	const struct profile *profile = writer->view->profile;
	vec_foreach (frame, &profile->frames) {
		uint32_t module = profile->functions.data[frame->function].module;
		const char *name = profile_module_name(profile, module);
		if (module && frame->kind == FRAME_USER && name[0] != '[' && !strstr(name, ".so")) {
			mapping_id(writer, module);
			return;
		}
	}
}

static void set_times(const struct view *view, Pprof__Profile *header)
{
	struct interval times = export_times(view);
	header->duration_nanos = times.end - times.start;
	header->time_nanos = view->profile->wall_zero ? view->profile->wall_zero + times.start : 0;
}

/* The mean weight of a sample, since the kernel varies it to hold a rate. Waits and counts are all there. */
static int64_t mean_period(const struct view *view)
{
	if (view->metric == NO_ID || !view->samples || view->total < view->samples)
		return 1;
	const struct metric *metric = &view->profile->metrics.data[view->metric];
	return metric->kind == METRIC_SAMPLED && !(metric->traits & (METRIC_SPAN | METRIC_LEVEL))
		       ? (int64_t)(view->total / view->samples)
		       : 1;
}

static void write_header(struct writer *writer)
{
	if (writer->count_name)
		write_sample_type(writer, writer->count_name, "count");
	vec_foreach (column, &writer->ledger->columns)
		write_sample_type(writer, column->name, column->unit);
	if (writer->live_column != NO_ID)
		write_sample_type(writer, "inuse_objects", "count");
	Pprof__Profile header = PPROF__PROFILE__INIT;
	header.default_type_text = text_of(writer, pprof_name(writer->ledger->columns.data[0].name));
	set_times(writer->view, &header);
	Pprof__ValueType period_type = value_type(writer, writer->ledger->columns.data[0].name,
						  writer->ledger->columns.data[0].unit);
	header.period_type = &period_type;
	header.period = mean_period(writer->view);
	pprof_stream_add(&writer->stream, &header);
}

/* A count beside several metrics would not say which of them it is for. */
static const char *choose_count(const struct view *view, const struct ledger *ledger)
{
	if (view->metric == NO_ID || view->options.weighting != WEIGHT_VALUE || ledger->columns.len > 1)
		return NULL;
	if (view->is_trace)
		return "calls";
	bool has_periods = view->profile->metrics.data[view->metric].kind == METRIC_SAMPLED;
	return has_periods && view->samples && strcmp(view->metric_name, "samples") != 0 ? "samples" : NULL;
}

static uint32_t find_live_column(const struct ledger *ledger)
{
	for (uint32_t i = 0; i < ledger->columns.len; i++)
		if (strcmp(ledger->columns.data[i].name, METRIC_LIVE_BYTES) == 0)
			return i;
	return NO_ID;
}

struct error *pprof_write(const struct view *view, const struct write_options *options, FILE *out)
{
	(void)options;
	SCOPED(ledger_deinit) struct ledger ledger;
	ledger_init_by_labels(&ledger, view);
	vec_foreach (cost, &ledger.costs)
		if (*cost != (int64_t)*cost)
			return error_new("the cost of one stack is too large for pprof's 64 bits");

	SCOPED(writer_deinit)
	struct writer writer = {.view = view, .ledger = &ledger, .count_name = choose_count(view, &ledger)};
	writer.live_column = find_live_column(&ledger);
	pprof_stream_init(&writer.stream, out);
	write_header(&writer);
	write_main_mapping(&writer);
	place_stacks(&writer);
	for (size_t row = 0; row < ledger.rows.len; row++)
		write_sample(&writer, row);
	return NULL;
}
