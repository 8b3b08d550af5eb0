/* The steps of view_create() that turn options into a view's selections. */
#pragma once

#include "analysis/view/view.h"

/* Fills keeps_thread and process_name_of_thread. */
struct error *filter_threads(struct view *view);
/* Fills from, to and metric_has_waits. */
struct error *filter_time(struct view *view);
/* Fills keeps_labels, values and value_of_labels. */
struct error *filter_labels(struct view *view);
/* Fills windows. Needs the symbols, and the threads and the time. */
struct error *filter_calls(struct view *view);
/* Fills stacks, stack_of and keeps_call. Needs the symbols. */
struct error *filter_stacks(struct view *view);
