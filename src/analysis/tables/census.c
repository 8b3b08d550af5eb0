#include "analysis/tables/census.h"

#include "analysis/tables/cost_table.h"
#include "base/map.h"

static void count_threads(struct census *census, const struct profile *profile, const bool *active)
{
	SCOPED(strset_deinit) struct strset threads = {0};
	SCOPED(map_deinit) struct map processes = {0};
	for (size_t i = 0; i < profile->threads.len; i++) {
		const struct thread *thread = &profile->threads.data[i];
		if (!active[i])
			continue;
		/* A thread without an id is known only by its name. */
		int64_t key[] = {thread->pid, thread->tid, thread->tid == NO_PID ? thread->name : 0};
		strset_add(&threads, (struct str){(const char *)key, sizeof key});
		map_slot(&processes, (uint64_t)thread->pid);
	}
	census->threads = threads.items.len;
	census->processes = processes.entries.len;
}

static void list_modules(struct census *census, const struct view *view)
{
	SCOPED(cost_table_deinit) struct cost_table table;
	cost_table_init(&table, view, BY_MODULE, false);
	cost_table_sort(&table, ORDER_TOTAL);
	vec_foreach (row, &table.rows)
		if (row->module)
			vec_push(&census->modules, (struct module_share){row->module, row->total});
}

void census_init(struct census *census, const struct view *view)
{
	const struct profile *profile = view->profile;
	*census = (struct census){0};
	AUTO(free) bool *active = xcalloc(profile->threads.len, sizeof *active);
	/* A file may have been saved with one derived metric alone. */
	bool has_own_samples = false;
	vec_foreach (sample, &profile->samples)
		has_own_samples |= !(profile->metrics.data[sample->metric].traits & METRIC_DERIVED);
	vec_foreach (sample, &profile->samples) {
		if (view_sample_stack(view, sample) == NO_ID ||
		    (view->options.metric || !has_own_samples
			     ? sample->metric != view->metric
			     : profile->metrics.data[sample->metric].traits & METRIC_DERIVED))
			continue;
		uint64_t count = sample_count(profile, sample);
		census->samples += count;
		census->by_end[sample->end] += count;
		census->by_status[stack_end_status(sample->end)] += count;
		active[sample->thread] = true;
	}
	vec_foreach (tally, &view->tallies)
		active[tally->thread] = true;
	count_threads(census, profile, active);
	int64_t first, last;
	census->duration = profile_time_span(profile, &first, &last) ? last - first : -1;
	list_modules(census, view);
}

void census_deinit(struct census *census)
{
	vec_deinit(&census->modules);
}
