#include "analysis/diff/diff.h"

#include <math.h>

#include "base/map.h"

/* A table has many rows, and at two deviations one in twenty unchanged ones would look changed. */
#define NOISE_DEVIATIONS 3.0
#define PERF_MODIFIERS "ukhIGHpPSDWebRX"

/* An event stays the same whatever its modifiers, such as :u. What follows a tracepoint's colon is its name.
 */
static struct str without_modifiers(const char *event)
{
	const char *colon = strrchr(event, ':');
	bool has_modifiers = colon && !colon[1 + strspn(colon + 1, PERF_MODIFIERS)];
	return has_modifiers ? str_between(event, colon) : str_from(event);
}

bool diff_units_agree(const struct view *before, const struct view *after)
{
	return str_equal(without_modifiers(view_unit_noun(before)), without_modifiers(view_unit_noun(after)));
}

/* A cost of one side, in the unit of the diff's scale. */
static cost_t scaled(const struct diff *diff, enum side side, cost_t cost)
{
	const struct view *view = diff->views[side];
	if (diff->options.normalize && side == BEFORE)
		return view->total ? (cost_t)roundl((long double)cost * (long double)diff->scale->total /
						    (long double)view->total)
				   : 0;
	for (unsigned decimals = view->decimals; decimals < diff->scale->decimals; decimals++)
		cost *= 10;
	return cost;
}

/* In percent of the whole, squared. A count of n samples has variance n; as a share of a fixed whole it has
 * less, and none at all if it is the whole. A traced cost has no samples and is exact. */
static double variance(const struct diff *diff, const struct change *change)
{
	double sum = 0, samples = 0, all_samples = 0;
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		const struct view *view = diff->views[side];
		double percent = diff->options.normalize
					 ? cost_percent(change->costs[side], view->total)
					 : cost_percent(scaled(diff, side, change->costs[side]),
							scaled(diff, BEFORE, diff->views[BEFORE]->total));
		if (change->samples[side])
			sum += percent * percent / (double)change->samples[side];
		samples += (double)change->samples[side];
		all_samples += (double)view->samples;
	}
	if (!diff->options.normalize || !diff->views[BEFORE]->samples || !diff->views[AFTER]->samples)
		return sum;
	double share = samples / all_samples;
	return 100 * 100 * share * (1 - share) *
	       (1 / (double)diff->views[BEFORE]->samples + 1 / (double)diff->views[AFTER]->samples);
}

static void judge(const struct diff *diff, struct change *change)
{
	const struct view *before = diff->views[BEFORE], *after = diff->views[AFTER];
	change->growth =
		scaled(diff, AFTER, change->costs[AFTER]) - scaled(diff, BEFORE, change->costs[BEFORE]);
	if (diff->options.normalize || !before->total)
		change->percent = cost_percent(change->costs[AFTER], after->total) -
				  cost_percent(change->costs[BEFORE], before->total);
	else
		change->percent = cost_percent(change->growth, cost_abs(scaled(diff, BEFORE, before->total)));
	change->is_noise = change->percent != 0 &&
			   fabs(change->percent) <= NOISE_DEVIATIONS * sqrt(variance(diff, change));
}

static struct diff_row *matching_row(struct diff *diff, struct map *index, const struct view *view,
				     const struct cost_row *row)
{
	struct str name = row->name, thread_name = STR("");
	if (row->thread != NO_ID) {
		const struct thread *thread = &view->profile->threads.data[row->thread];
		uint32_t string = diff->options.grouping == BY_PROCESS
					  ? view->process_name_of_thread[row->thread]
					  : thread->name;
		thread_name = string ? profile_str(view->profile, string) : STR(UNKNOWN_NAME);
	}
	if (diff->options.grouping == BY_THREAD || diff->options.grouping == BY_PROCESS) {
		name = thread_name;
		thread_name = STR("");
	}
	/* Several functions can have one line, and their totals must not be added. */
	SCOPED(strbuf_deinit) struct strbuf line = {0};
	if (diff->options.grouping == BY_LINE) {
		strbuf_printf(&line, "%.*s %.*s", STR_ARG(name),
			      STR_ARG(view->symbols.data[row->symbol].name));
		name = strbuf_str(&line);
	}
	uint32_t name_id = strset_add(&diff->names, name), thread_id = strset_add(&diff->names, thread_name);
	uint32_t number = map_number(index, id_pair(thread_id, name_id));
	if (number == diff->rows.len)
		vec_push(&diff->rows, (struct diff_row){.name = diff->names.items.data[name_id],
							.thread = diff->names.items.data[thread_id]});
	return &diff->rows.data[number];
}

static void add_side(struct diff *diff, struct map *index, enum side side)
{
	const struct view *view = diff->views[side];
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, diff->options.grouping, view->options.per_thread);
	if (view_may_be_inexact(view))
		cost_table_add_call_stats(&table);
	vec_foreach (row, &table.rows) {
		if (!row->self && !row->total && !row->calls)
			continue;
		struct diff_row *both = matching_row(diff, index, view, row);
		both->is_present[side] = true;
		both->kind = row->symbol == NO_ID ? FRAME_USER : row->kind;
		both->self.costs[side] += row->self;
		both->self.samples[side] += row->self_samples;
		both->total.costs[side] += row->total;
		both->total.samples[side] += row->samples;
		both->calls[side] += row->calls;
		both->is_inexact |= row->stats && call_stats_are_inexact(row->stats);
	}
	diff->whole.costs[side] = view->total;
	diff->whole.samples[side] = view->samples;
}

void diff_init(struct diff *diff, const struct view *before, const struct view *after,
	       struct diff_options options)
{
	bool before_is_finer = !options.normalize && before->decimals > after->decimals;
	*diff = (struct diff){
		.views = {before, after}, .scale = before_is_finer ? before : after, .options = options};
	SCOPED(map_deinit) struct map index = {0};
	add_side(diff, &index, BEFORE);
	add_side(diff, &index, AFTER);
	judge(diff, &diff->whole);
	vec_foreach (row, &diff->rows) {
		judge(diff, &row->self);
		judge(diff, &row->total);
	}
}

void diff_deinit(struct diff *diff)
{
	vec_deinit(&diff->rows);
	strset_deinit(&diff->names);
}

static cost_t calls_moved(const struct diff_row *row)
{
	return cost_abs((cost_t)row->calls[AFTER] - row->calls[BEFORE]);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct diff_row *a = left, *b = right;
	const int keys[] = {[ORDER_SELF] = COMPARE(fabs(b->self.percent), fabs(a->self.percent)),
			    [ORDER_TOTAL] = COMPARE(fabs(b->total.percent), fabs(a->total.percent)),
			    [ORDER_CALLS] = COMPARE(calls_moved(b), calls_moved(a)),
			    [ORDER_ALPHABET] = str_compare(a->name, b->name)};
	const int verdicts[] = {keys[*(const enum row_order *)context], first_verdict(keys, ARRAY_LEN(keys)),
				str_compare(a->thread, b->thread)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

void diff_sort(struct diff *diff, enum row_order order)
{
	vec_sort(&diff->rows, compare_rows, &order);
}
