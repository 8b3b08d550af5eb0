#include "cli/push/request.h"

#include "base/map.h"
#include "base/text.h"
#include "formats/export.h"
#include "formats/otlp/wire.h"
#include "profile/building/renew.h"

/* Pyroscope counts the labels of samples among the 30 of a series, and takes values of 2048 bytes. */
enum { MOST_SAMPLE_LABELS = 6, LONGEST_VALUE_COLUMNS = 500 };

/* The rows of one window, group and metric, as a profile of their own. */
struct excerpt {
	const struct sums *sums;
	struct builder builder;
	struct map stacks; /* from the view's */
	struct view *view;
	pair_vec labels;
};

static uint32_t copy_stack(struct excerpt *excerpt, uint32_t id)
{
	const struct view *view = excerpt->sums->view;
	AUTO_VEC id_vec path = {0};
	for (; id != EMPTY_STACK && map_get(&excerpt->stacks, id) == NO_ID;
	     id = view->stacks->data[id].parent)
		vec_push(&path, id);
	uint32_t copy = id == EMPTY_STACK ? EMPTY_STACK : map_get(&excerpt->stacks, id);
	while (path.len) {
		id = vec_pop(&path);
		uint32_t frame =
			builder_copy_frame(&excerpt->builder, view->profile, view->stacks->data[id].frame);
		copy = *map_slot(&excerpt->stacks, id) = builder_stack(&excerpt->builder, copy, frame);
	}
	return copy;
}

static struct label plain_label(struct excerpt *excerpt, struct str name, uint32_t text)
{
	SCOPED(strbuf_deinit) struct strbuf plain = {0};
	if (excerpt->sums->endpoint->protocol->takes_otel_variables)
		strbuf_add(&plain, name);
	else
		add_plain_label_name(&plain, name);
	struct str value = text_fit(profile_str(excerpt->sums->view->profile, text), LONGEST_VALUE_COLUMNS);
	return label_text(builder_string(&excerpt->builder, strbuf_str(&plain)),
			  builder_string(&excerpt->builder, value));
}

static uint32_t copy_labels(struct excerpt *excerpt, const struct sum *row)
{
	const struct profile *profile = excerpt->sums->view->profile;
	const struct label_set *set = &profile->label_sets.data[row->labels];
	AUTO_VEC VEC(struct label) labels = {0};
	for (uint32_t i = set->first; i < set->first + set->len && labels.len < MOST_SAMPLE_LABELS; i++)
		if (profile->labels.data[i].kind == LABEL_TEXT)
			vec_push(&labels,
				 plain_label(excerpt, profile_str(profile, profile->labels.data[i].name),
					     profile->labels.data[i].text));
	uint32_t command = profile->processes.data[profile->threads.data[row->thread].process].command;
	if (command && excerpt->sums->endpoint->sends_command_lines)
		vec_push(&labels, plain_label(excerpt, STR("process.command_line"), command));
	return builder_labels(&excerpt->builder, labels.data, labels.len);
}

static uint32_t copy_metric(struct excerpt *excerpt, uint32_t id)
{
	const struct view *view = excerpt->sums->view;
	const struct metric *metric = &view->profile->metrics.data[id];
	bool is_own = id == view->metric;
	const char *unit = is_own ? view->unit : profile_string(view->profile, metric->unit);
	AUTO(free) char *name = export_type_name(profile_string(view->profile, metric->name), unit);
	uint32_t copy = builder_metric(&excerpt->builder, str_from(name), str_from(unit),
				       metric->kind == METRIC_TRACED ? METRIC_OTHER : metric->kind);
	excerpt->builder.profile->metrics.data[copy].decimals = is_own ? view->decimals : metric->decimals;
	return builder_metric_traits(&excerpt->builder, copy, metric->traits & ~(unsigned)METRIC_DERIVED);
}

static void describe(struct excerpt *excerpt, const struct sum *row)
{
	const struct sums *sums = excerpt->sums;
	const struct profile *whole = sums->view->profile;
	cost_t length = sums->times.end - sums->times.start;
	struct profile *profile = excerpt->builder.profile;
	profile->wall_zero = sums->times.start + (int64_t)(length * row->window / sums->windows);
	vec_push(&profile->recorded, (struct interval){0, (int64_t)(length / sums->windows)});
	vec_append(&excerpt->labels, sums->endpoint->labels.data, sums->endpoint->labels.len);
	add_label_once(&excerpt->labels, STR(KEY_SERVICE), sums->groups.data[row->group].service);
	add_label_once(&excerpt->labels, STR(KEY_HOST), profile_str(whole, whole->host.name));
	add_label_once(&excerpt->labels, STR("container.id"), sums->groups.data[row->group].container);
}

static struct error *fill(struct excerpt *excerpt, const struct sum *first, const struct sum *end)
{
	const struct view *view = excerpt->sums->view;
	struct builder *builder = &excerpt->builder;
	builder_init(builder);
	describe(excerpt, first);
	uint32_t metric = copy_metric(excerpt, first->metric);
	for (const struct sum *row = first; row < end; row++) {
		if (row->value != (int64_t)row->value)
			return error_new("the cost of one stack is too large for 64 bits");
		const struct thread *thread = &view->profile->threads.data[row->thread];
		struct sample sample =
			sample_untimed(metric, copy_stack(excerpt, row->stack), (int64_t)row->value);
		sample.thread = builder_thread(
			builder, (struct thread){NO_PID, NO_PID,
						 builder_copy_string(builder, view->profile, thread->name),
						 .process_name = builder_copy_string(builder, view->profile,
										     thread->process_name)});
		sample.labels = copy_labels(excerpt, row);
		builder_set_count(builder, &sample, (uint32_t)MIN(row->samples, UINT32_MAX));
		builder_add_sample(builder, sample);
	}
	return view_create(builder->profile, &(struct view_options){.full_names = view->options.full_names},
			   &excerpt->view);
}

static void excerpt_destroy(struct excerpt *excerpt)
{
	view_destroy(excerpt->view);
	builder_deinit(&excerpt->builder);
	map_deinit(&excerpt->stacks);
	vec_deinit(&excerpt->labels);
	free(excerpt);
}

struct error *request_encode(const struct sums *sums, size_t first, size_t count, struct strbuf *body,
			     size_t *plain_bytes)
{
	AUTO_VEC VEC(struct excerpt *) excerpts = {0};
	AUTO_VEC VEC(struct piece) pieces = {0};
	struct error *err = NULL;
	for (const struct sum *row = sums->rows.data + first, *end = row + count, *next = row;
	     !err && row < end; row = next) {
		while (next < end && next->window == row->window && next->group == row->group &&
		       next->metric == row->metric)
			next++;
		struct excerpt *excerpt = xcalloc(1, sizeof *excerpt);
		vec_push(&excerpts, excerpt);
		excerpt->sums = sums;
		err = fill(excerpt, row, next);
		vec_push(&pieces, (struct piece){excerpt->view, &excerpt->labels});
	}
	if (!err)
		err = sums->endpoint->protocol->encode(pieces.data, pieces.len, body, plain_bytes);
	vec_foreach (excerpt, &excerpts)
		excerpt_destroy(*excerpt);
	return err;
}
