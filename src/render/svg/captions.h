/* The words of a flame graph. All are appended as plain text. */
#pragma once

#include "analysis/calls/call_stats.h"
#include "render/svg/graph/graph.h"

void caption_add_title(struct strbuf *out, const struct flame_graph *graph);
/* What was measured and what was filtered out, unless the options have a subtitle. */
void caption_add_subtitle(struct strbuf *out, const struct flame_graph *graph);

/* What follows the name in a tooltip: " (12 samples, 3.40%)" as in flamegraph.pl, and further lines.
 * `stats` may be NULL. */
void caption_add_figures(struct strbuf *out, const struct flame_graph *graph, const struct box *box,
			 const struct call_stats *stats);
/* A tooltip's last line, if there is anything to say: inlined or not, and the module. */
void caption_add_origin(struct strbuf *out, const struct look *look);

/* For each box of a trace's merged graph, the statistics of its calls; otherwise NULL. The caller frees them.
 */
struct call_stats *caption_call_stats(const struct flame_graph *graph);
