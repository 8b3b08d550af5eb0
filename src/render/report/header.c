#include "render/report/header.h"

#include "base/text.h"
#include "render/caution.h"
#include "render/quantity.h"

static void add_count(struct strbuf *out, cost_t count, const char *noun)
{
	strbuf_printf(out, "%s %s%s", cost_text(count, 0).digits, noun, count == 1 ? "" : "s");
}

void header_add_totals(struct strbuf *out, const struct view *view)
{
	if (view->metric == NO_ID) {
		strbuf_add(out, STR("no samples"));
		return;
	}
	if (strcmp(view->metric_name, view_unit_noun(view)) != 0)
		strbuf_printf(out, "%s, ", view->metric_name);
	quantity_add_phrase(out, view, view->total);
	if (view->is_estimated) {
		strbuf_add(out, STR("; call paths are estimates"));
		return;
	}
	if (view->options.weighting != WEIGHT_VALUE || strcmp(view->unit, "samples") == 0 ||
	    view->profile->metrics.data[view->metric].kind == METRIC_COUNTED)
		return;
	strbuf_add(out, STR(" in "));
	add_count(out, view->is_trace ? view->calls : view->samples, view->is_trace ? "call" : "sample");
}

static void add_option(struct strbuf *out, const char *separator, const char *name, const char *value)
{
	strbuf_printf(out, "%s--%s", out->len ? separator : "", name);
	if (!value)
		return;
	SCOPED(strbuf_deinit) struct strbuf printable = {0};
	text_add_printable(&printable, str_from(value));
	strbuf_add_char(out, ' ');
	text_add_shell(out, strbuf_str(&printable));
}

void header_add_filters(struct strbuf *out, const struct view *view, const char *separator)
{
	const struct view_options *options = &view->options;
	const struct {
		const char *name;
		const name_vec *values;
	} lists[] = {{"thread", &options->threads},   {"process", &options->processes},
		     {"command", &options->commands}, {"label", &options->labels},
		     {"module", &options->modules},   {"hide-module", &options->hide_modules},
		     {"focus", &options->focus},      {"ignore", &options->ignore},
		     {"hide", &options->hide}};
	for (size_t i = 0; i < ARRAY_LEN(lists); i++)
		vec_foreach (value, lists[i].values)
			add_option(out, separator, lists[i].name, *value);
	if (options->time)
		add_option(out, separator, "time", options->time);
	if (options->slower_than)
		add_option(out, separator, "slower-than", options->slower_than);
	if (options->faster_than)
		add_option(out, separator, "faster-than", options->faster_than);
	if (options->no_kernel)
		add_option(out, separator, "no-kernel", NULL);
	if (options->no_inline)
		add_option(out, separator, "no-inline", NULL);
	if (options->fold_recursion)
		add_option(out, separator, "fold-recursion", NULL);
	if (options->max_depth)
		add_option(out, separator, "max-depth", cost_text(options->max_depth, 0).digits);
}

static void write_filters(const struct view *view, FILE *out)
{
	SCOPED(strbuf_deinit) struct strbuf line = {0};
	header_add_filters(&line, view, " ");
	if (!line.len)
		return;
	cost_t dropped = view->unfiltered_total - view->total;
	if (dropped && !profile_is_excerpt(view->profile)) {
		strbuf_printf(&line, " (left out %.2f%% of ", cost_percent(dropped, view->unfiltered_total));
		quantity_add_phrase(&line, view, view->unfiltered_total);
		strbuf_add_char(&line, ')');
	}
	fprintf(out, "Filters: %s\n", strbuf_cstr(&line));
}

void header_add_cautions(struct strbuf *out, const struct view *view)
{
	SCOPED(caution_deinit) struct caution caution;
	caution_init(&caution, view);
	if (caution.gap.len)
		strbuf_printf(out, "; %s", strbuf_cstr(&caution.gap));
	if (caution.faults.len)
		strbuf_printf(out, "; %s", strbuf_cstr(&caution.faults));
}

static void write_caution(struct strbuf *text, const struct report_style *style, FILE *out)
{
	SCOPED(strbuf_deinit) struct strbuf label = {0};
	add_tinted(&label, style, TINT_WARM, STR("Caution:"));
	if (text->len)
		fprintf(out, "%s %s\n", strbuf_cstr(&label), strbuf_cstr(text));
}

static void write_cautions(const struct view *view, const struct report_style *style, FILE *out)
{
	SCOPED(caution_deinit) struct caution caution;
	caution_init(&caution, view);
	SCOPED(strbuf_deinit) struct strbuf gap = {0};
	caution_add_gap(&gap, &caution);
	write_caution(&gap, style, out);
	write_caution(&caution.faults, style, out);
}

void header_write_text(const struct view *view, const char *title, const struct report_style *style,
		       FILE *out)
{
	SCOPED(strbuf_deinit) struct strbuf line = {0};
	text_add_printable(&line, str_from(title));
	strbuf_add(&line, STR(": "));
	header_add_totals(&line, view);
	fprintf(out, "%s\n", strbuf_cstr(&line));
	write_filters(view, out);
	write_cautions(view, style, out);
}

void header_write_json(const struct view *view, struct json_writer *json)
{
	json_string(json, "metric", view->metric_name);
	json_string(json, "unit", view->unit);
	json_number(json, "total", cost_text(view->total, view->decimals).digits);
	json_number(json, "samples", cost_text(view->samples, 0).digits);
	if (view->is_trace)
		json_uint(json, "calls", view->calls);
	if (view->is_estimated)
		json_bool(json, "estimated_paths", true);
	json_number(json, "unfiltered_total", cost_text(view->unfiltered_total, view->decimals).digits);
	SCOPED(strbuf_deinit) struct strbuf filters = {0};
	header_add_filters(&filters, view, " ");
	json_str(json, "filters", strbuf_str(&filters));
	json_number(json, "truncated", cost_text(view->truncated_samples, 0).digits);
	json_uint(json, "lost", view->profile->counters[COUNTER_LOST]);
	SCOPED(caution_deinit) struct caution caution;
	caution_init(&caution, view);
	SCOPED(strbuf_deinit) struct strbuf gap = {0};
	caution_add_gap(&gap, &caution);
	if (gap.len)
		json_str(json, "caution", strbuf_str(&gap));
}
