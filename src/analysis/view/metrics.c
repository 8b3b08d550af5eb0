#include "analysis/view/metrics.h"

#include "base/strbuf.h"
#include "profile/building/call_nesting.h"

bool metrics_are_comparison(const struct profile *profile)
{
	const struct metric *metrics = profile->metrics.data;
	return profile->metrics.len == 2 &&
	       str_equal(profile_str(profile, metrics[0].name), STR(METRIC_BEFORE)) &&
	       str_equal(profile_str(profile, metrics[1].name), STR(METRIC_AFTER));
}

cost_t metric_traced_total(const struct profile *profile)
{
	AUTO(free) uint32_t *enclosing = profile_enclosing_stacks(profile);
	cost_t total = 0;
	vec_foreach (call, &profile->calls)
		total += enclosing[call->stack] == EMPTY_STACK ? call->duration : 0;
	return total;
}

uint32_t metric_find(const struct profile *profile, const char *name)
{
	for (uint32_t i = 0; i < profile->metrics.len; i++)
		if (strcmp(profile_string(profile, profile->metrics.data[i].name), name) == 0)
			return i;
	return NO_ID;
}

struct metric_total *metric_totals(const struct profile *profile)
{
	struct metric_total *totals = xcalloc(profile->metrics.len, sizeof *totals);
	vec_foreach (sample, &profile->samples) {
		totals[sample->metric].total += sample->weight;
		totals[sample->metric].samples += sample_count(profile, sample);
	}
	for (size_t i = 0; i < profile->metrics.len; i++) {
		if (profile->metrics.data[i].kind != METRIC_TRACED)
			continue;
		totals[i].samples = profile->calls.len;
		totals[i].total += metric_traced_total(profile);
	}
	return totals;
}

static uint32_t default_metric(const struct profile *profile)
{
	if (profile->metrics.len <= 1)
		return profile->metrics.len ? 0 : NO_ID;
	AUTO(free) struct metric_total *totals = metric_totals(profile);
	uint32_t best = 0;
	for (uint32_t i = 0; i < profile->metrics.len; i++) {
		if (totals[i].samples && profile->metrics.data[i].name == profile->preferred_metric)
			return i;
		if (totals[i].samples > totals[best].samples &&
		    !(profile->metrics.data[i].traits & METRIC_LEVEL && totals[best].samples))
			best = i;
	}
	return best;
}

struct error *metric_choose(const struct profile *profile, const char *name, uint32_t *metric)
{
	if (!name && metrics_are_comparison(profile))
		name = METRIC_AFTER;
	if (!name) {
		*metric = default_metric(profile);
		return NULL;
	}
	SCOPED(strbuf_deinit) struct strbuf known = {0};
	size_t near = 0;
	for (uint32_t i = 0; i < profile->metrics.len; i++) {
		struct str candidate = profile_str(profile, profile->metrics.data[i].name);
		strbuf_printf(&known, "%s%s", i ? ", " : "", candidate.ptr);
		if (!str_strip_prefix(&candidate, str_from(name)) ||
		    (candidate.len && candidate.ptr[0] != ':'))
			continue;
		*metric = i;
		near++;
		if (!candidate.len)
			return NULL;
	}
	if (near == 1)
		return NULL;
	return error_new("no metric is called '%s'; this profile has: %s", name,
			 known.len ? strbuf_cstr(&known) : "none");
}
