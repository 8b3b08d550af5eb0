#include "analysis/diff/heap_margin.h"

#include <math.h>

#include "analysis/diff/run.h"

/* What one more sample could have added. The blocks that are live at one moment may have had none, so this
 * asks all allocations. */
static double coarsest_step(const struct run *run)
{
	const struct view *view = run->view;
	const struct metric *metrics = view->profile->metrics.data;
	double step = 0;
	vec_foreach (sample, &view->profile->samples)
		if (metrics[sample->metric].unit == metrics[view->metric].unit && sample->weight > 0 &&
		    view_sample_stack(view, sample) != NO_ID)
			step = fmax(step, run_sample_squares(run, sample) / (double)sample->weight);
	return step;
}

double heap_margin(const struct view *view)
{
	if (view->metric == NO_ID || !(view->profile->metrics.data[view->metric].traits & METRIC_DRAWN) ||
	    view_counts_samples(view, view->metric))
		return 0;
	SCOPED(run_deinit) struct run run;
	run_init(&run, view, NULL);
	double step = coarsest_step(&run);
	return 2 * sqrt(run.sampling.whole.squares + step * step);
}
