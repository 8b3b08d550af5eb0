#include "render/svg/options.h"

#include <inttypes.h>

static struct error *check_pixels(const char *option, uint64_t value, uint64_t least, uint64_t most)
{
	if (value >= least && value <= most)
		return NULL;
	return error_usage("--%s must be from %" PRIu64 " to %" PRIu64, option, least, most);
}

struct error *flame_options_check(const struct flame_options *options)
{
	TRY(check_pixels("width", options->width, 100, 1000000));
	TRY(check_pixels("max-height", options->max_height, 200, 10000000));
	TRY(check_pixels("row-height", options->row_height, 2, 1000));
	TRY(check_pixels("font-size", options->font_size, 1, 1000));
	if (options->min_width >= (double)options->width)
		return error_usage("--min-width must be less than the width");
	if (options->inverted && options->order == ORDER_TIME)
		return error_usage("--inverted merges stacks, so it cannot go with --order time");
	return NULL;
}

bool flame_relabels_unit(const struct view *view, const struct flame_options *options)
{
	return options->count_name && view->metric != NO_ID &&
	       view->profile->metrics.data[view->metric].kind != METRIC_COUNTED &&
	       strcmp(options->count_name, view_unit_noun(view)) != 0;
}
