#include "render/report/costs/ratio_columns.h"

#include "render/report/header.h"

/* With this many samples of each metric, a ratio is still uncertain by about a third. */
#define LEAST_SAMPLES 20

/* What tells a row from the others, and is the same in every view of the profile. */
static struct str key_of(struct ratios *ratios, const struct view *view, const struct cost_row *row)
{
	struct strbuf *key = &ratios->key;
	key->len = 0;
	strbuf_printf(key, "%u %u %u %.*s\n", row->module, row->file, row->line, STR_ARG(row->name));
	if (row->symbol != NO_ID)
		strbuf_add(key, view->symbols.data[row->symbol].name);
	enum grouping grouping = ratios->divisors.grouping;
	const struct thread *thread = row->thread == NO_ID ? NULL : &view->profile->threads.data[row->thread];
	if (thread && grouping == BY_COMMAND)
		strbuf_printf(key, "\n%u %lld", thread->process, (long long)thread->pid);
	else if (thread && grouping != BY_PROCESS)
		thread_add_label(key, view->profile, row->thread, true);
	return strbuf_str(key);
}

void ratios_init(struct ratios *ratios, const struct view *per, enum grouping grouping)
{
	*ratios = (struct ratios){0};
	struct cost_table *table = &ratios->divisors;
	cost_table_init(table, per, grouping, per->options.per_thread);
	size_t kept = 0;
	vec_foreach (row, &table->rows)
		if (strset_add(&ratios->keys, key_of(ratios, per, row)) == kept)
			table->rows.data[kept++] = *row;
	table->rows.len = kept;
}

void ratios_deinit(struct ratios *ratios)
{
	cost_table_deinit(&ratios->divisors);
	strset_deinit(&ratios->keys);
	strbuf_deinit(&ratios->key);
}

static double true_cost(const struct view *view, cost_t cost)
{
	return (double)cost / (view->decimals ? FRACTION_SCALE : 1);
}

/* A cost, and the number of samples behind it. */
struct estimate {
	const struct view *view;
	cost_t cost, samples;
};

static bool is_too_uncertain(struct estimate estimate)
{
	return !estimate.view->is_trace && !estimate.view->is_estimated && estimate.samples < LEAST_SAMPLES;
}

static struct cell ratio_cell(struct estimate dividend, struct estimate divisor)
{
	if (!divisor.cost || is_too_uncertain(dividend) || is_too_uncertain(divisor))
		return (struct cell){.is_absent = true};
	return (struct cell){.real = true_cost(dividend.view, dividend.cost) /
				     true_cost(divisor.view, divisor.cost)};
}

void ratios_fill(struct ratios *ratios, const struct view *view, const struct cost_row *row,
		 struct cell *cells)
{
	const struct view *per = ratios->divisors.view;
	uint32_t id = strset_find(&ratios->keys, key_of(ratios, view, row));
	struct cost_row other = id == NO_ID ? (struct cost_row){0} : ratios->divisors.rows.data[id];
	cells[AT_PER_SELF] = (struct cell){.number = other.self, .view = per, .tint = TINT_FAINT};
	cells[AT_PER_TOTAL] = (struct cell){.number = other.total, .view = per, .tint = TINT_FAINT};
	cells[AT_SELF_RATIO] = ratio_cell((struct estimate){view, row->self, row->self_samples},
					  (struct estimate){per, other.self, other.self_samples});
	cells[AT_TOTAL_RATIO] = ratio_cell((struct estimate){view, row->total, row->samples},
					   (struct estimate){per, other.total, other.samples});
}

static struct cell whole_ratio(const struct view *view, const struct view *per)
{
	return ratio_cell((struct estimate){view, view->total, view->samples},
			  (struct estimate){per, per->total, per->samples});
}

void ratios_add_legend(const struct ratios *ratios, const struct view *view, struct strbuf *footer)
{
	const struct view *per = ratios->divisors.view;
	strbuf_join(footer, "\n", "Per: ");
	header_add_totals(footer, per);
	strbuf_printf(footer, ".\nRatio: %s / %s, given where each has %d samples or more", view->metric_name,
		      per->metric_name, LEAST_SAMPLES);
	struct cell whole = whole_ratio(view, per);
	if (!whole.is_absent)
		strbuf_printf(footer, "; %.3g in all", whole.real);
	strbuf_add_char(footer, '.');
}

void ratios_write_json(const struct ratios *ratios, const struct view *view, struct json_writer *json)
{
	json_begin_object(json, "per");
	header_write_json(ratios->divisors.view, json);
	json_end_object(json);
	struct cell whole = whole_ratio(view, ratios->divisors.view);
	AUTO(free) char *digits = xasprintf("%.8g", whole.real);
	if (whole.is_absent)
		json_null(json, "ratio");
	else
		json_number(json, "ratio", digits);
}
