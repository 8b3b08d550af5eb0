#include "analysis/diff/gate.h"

enum { MOST_NAMED = 10 };

/* A program that holds nothing at its end is the best result, not a missing one. */
static bool is_rightly_empty(const struct view *view)
{
	return view->metric != NO_ID && view->profile->metrics.data[view->metric].traits & METRIC_LEVEL &&
	       !view->unfiltered_total && view->profile->samples.len;
}

static const char *exit_status(const struct run *run)
{
	return profile_property(run->view->profile, PROPERTY_EXIT_STATUS);
}

/* A benchmark that crashes is quick. */
static struct error *check_ending(const struct comparison *comparison, const struct run *run)
{
	vec_foreach (other, &comparison->runs)
		if (exit_status(run) && exit_status(other) && strcmp(exit_status(run), "0") != 0 &&
		    strcmp(exit_status(other), "0") == 0)
			return error_new("the command failed in %s, with status %s, and succeeded in %s",
					 run->name, exit_status(run), other->name);
	return NULL;
}

static struct error *check_run(const struct comparison *comparison, const struct run *run)
{
	const struct view *view = run->view;
	TRY(check_ending(comparison, run));
	if (view->total && view_has_gap(view) && !comparison->normalize)
		return error_new("%.0f%% of %s was not recorded; --normalize compares the shares of the rest",
				 100 * view->unrecorded_share, run->name);
	if (profile_property(view->profile, PROPERTY_UNFINISHED))
		return error_new("%s is unfinished or damaged, so part of its cost is missing", run->name);
	if (view->total || is_rightly_empty(view))
		return NULL;
	if (view->unfiltered_total)
		return error_new("the filters match nothing in %s", run->name);
	return error_new("%s is empty: it has no samples%s%s", run->name, view->metric_name[0] ? " of " : "",
			 view->metric_name);
}

static bool exceeds(const struct change *change, const struct gate *gate)
{
	return change->percent > gate->limit && !change->is_noise;
}

struct failure {
	const struct diff_row *row;
	const struct change *change;
};

typedef VEC(struct failure) failure_vec;

/* Growth in a function's own cost says more than growth in its callers' totals. */
static int compare_failures(const void *left, const void *right, void *context)
{
	(void)context;
	const struct failure *a = left, *b = right;
	const int verdicts[] = {COMPARE(a->change == &a->row->total, b->change == &b->row->total),
				COMPARE(b->change->percent, a->change->percent), COMPARE(a->row, b->row)};
	return first_verdict(verdicts, ARRAY_LEN(verdicts));
}

static void find_failures(const struct gate *gate, const struct diff *diff, failure_vec *failures)
{
	vec_foreach (row, &diff->rows) {
		const struct change *change = exceeds(&row->self, gate) ? &row->self : &row->total;
		if (exceeds(change, gate))
			vec_push(failures, (struct failure){row, change});
	}
	vec_sort(failures, compare_failures, NULL);
}

static void add_failures(struct strbuf *out, const failure_vec *failures)
{
	for (size_t i = 0; i < MIN(failures->len, MOST_NAMED); i++) {
		const struct failure *failure = &failures->data[i];
		const struct diff_row *row = failure->row;
		strbuf_printf(out, "\n  the %s cost of %.*s%s%.*s grew by %.2f%% of the whole%s",
			      failure->change == &row->self ? "self" : "total", STR_ARG(row->name),
			      row->thread.len ? " in " : "", STR_ARG(row->thread), failure->change->percent,
			      row->is_present[BEFORE] ? "" : " (new)");
	}
	if (failures->len > MOST_NAMED)
		strbuf_printf(out, "\n  and %zu more", failures->len - MOST_NAMED);
}

static struct error *check_growth(const struct gate *gate, const struct diff *diff)
{
	const struct comparison *comparison = diff->comparison;
	bool whole_fails = exceeds(&comparison->whole, gate);
	if (gate->scope == GATE_WHOLE && !whole_fails)
		return NULL;
	AUTO_VEC failure_vec failures = {0};
	find_failures(gate, diff, &failures);
	if (!whole_fails && !failures.len)
		return NULL;
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	if (whole_fails)
		strbuf_printf(&text, "the whole grew by %.2f%%, which is above %g%%",
			      comparison->whole.percent, gate->limit);
	else
		strbuf_printf(&text, "%zu %s by more than %g%% of the whole before", failures.len,
			      failures.len == 1 ? "row grew" : "rows grew", gate->limit);
	add_failures(&text, &failures);
	if (!whole_fails && !comparison->normalize)
		strbuf_printf(&text,
			      "\nThe whole changed by %+.2f%%. If the cost only moved, as after a rename, "
			      "--gate whole judges the whole alone.",
			      comparison->whole.percent);
	return error_new("%s", strbuf_cstr(&text));
}

struct error *gate_check(const struct gate *gate, const struct diff *diff, struct strbuf *caution)
{
	const struct comparison *comparison = diff->comparison;
	vec_foreach (run, &comparison->runs)
		TRY(error_wrap(check_run(comparison, run), "the gate has nothing to compare"));
	if (gate->scope == GATE_WHOLE && comparison->normalize)
		return error_new(
			"the gate has nothing to compare: once normalized, the wholes are always equal");
	TRY(check_growth(gate, diff));
	if (comparison->whole.margin_percent > gate->limit && gate->limit > 0)
		strbuf_printf(caution,
			      "the gate passed, but noise would hide a rise of the whole by up to %.1f%%; "
			      "more or longer runs narrow that",
			      comparison->whole.margin_percent);
	return NULL;
}
