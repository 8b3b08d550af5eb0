/* The steps of view_create() that turn options into a view's selections. */
#pragma once

#include "analysis/view/view.h"

/* Fills keeps_thread, process_name_of_thread, from, to and metric_has_waits. */
struct error *filter_threads_and_time(struct view *view);
/* Fills stacks, stack_of and keeps_call. Needs the symbols. */
struct error *filter_stacks(struct view *view);
