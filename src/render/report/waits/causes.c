#include "render/report/waits/causes.h"

#include "analysis/waits/lock_table.h"
#include "analysis/waits/waker_table.h"
#include "render/report/header.h"

enum { FUNCTIONS_FOR_EACH_LOCK = 5 };

static struct str name_of(const struct view *view, uint32_t symbol)
{
	return symbol ? view->symbols.data[symbol].name : STR(UNKNOWN_NAME);
}

struct waker_report {
	const struct view *view;
	waker_rows rows;
};

enum {
	WAKER_NAME,
	WAKER_WAITER,
	WAKER_THREAD,
	WAKER_TOTAL,
	WAKER_PERCENT,
	WAKER_SAMPLES,
	WAKER_COLUMN_COUNT
};

static void fill_waker(void *context, size_t index, struct cell *cells)
{
	const struct waker_report *report = context;
	const struct waker_row *row = &report->rows.data[index];
	cells[WAKER_NAME].text = name_of(report->view, row->waker);
	cells[WAKER_WAITER].text = name_of(report->view, row->waiter);
	cells[WAKER_THREAD].text = profile_str(report->view->profile, row->thread_name);
	cells[WAKER_TOTAL] = (struct cell){.number = row->total, .tint = TINT_FAINT};
	cells[WAKER_PERCENT] = percent_cell(row->total, report->view->total);
	cells[WAKER_SAMPLES].number = row->samples;
}

/* As JSON if `json` is set, and otherwise as text. */
static void write_wakers(const struct view *view, const struct report_options *options,
			 struct json_writer *json, FILE *out)
{
	static const struct column columns[WAKER_COLUMN_COUNT] = {
		[WAKER_NAME] = {.key = "name", .title = "Was woken by", .type = COLUMN_NAME},
		[WAKER_WAITER] = {.key = "waiter", .title = "Function that waited", .type = COLUMN_WORDS},
		[WAKER_THREAD] = {.key = "waker_thread",
				  .title = "Waker's thread",
				  .type = COLUMN_WORDS,
				  .is_spare = true},
		[WAKER_TOTAL] = {.key = "total", .title = "", .type = COLUMN_COST},
		[WAKER_PERCENT] = {.key = "total_percent", .title = "Total", .type = COLUMN_PERCENT},
		[WAKER_SAMPLES] = {.key = "samples", .title = "Waits", .type = COLUMN_COUNT, .detail = 1},
	};
	struct waker_report report = {.view = view};
	waker_rows_fill(&report.rows, view);
	struct sheet sheet = {.view = view,
			      .columns = columns,
			      .shown = COLUMN_BIT(WAKER_COLUMN_COUNT) - 1,
			      .row_count =
				      options->limit ? MIN(options->limit, report.rows.len) : report.rows.len,
			      .fill = fill_waker,
			      .context = &report};
	if (json)
		sheet_write_json(&sheet, json, "wakers");
	else
		sheet_write_text(&sheet, &options->style, out);
	if (!json && sheet.row_count < report.rows.len)
		fprintf(out, "\nLeft out: %zu of %zu rows. --all shows them.\n",
			report.rows.len - sheet.row_count, report.rows.len);
	vec_deinit(&report.rows);
}

struct lock_report {
	const struct view *view;
	struct lock_table table;
};

enum { LOCK_TIME, LOCK_PERCENT, LOCK_WAITS, LOCK_NAME, LOCK_COLUMN_COUNT };

static struct str lock_row_name(const struct view *view, const struct lock_row *row)
{
	return row->role == LOCK_ITSELF ? profile_str(view->profile, row->lock) : name_of(view, row->symbol);
}

static void fill_lock(void *context, size_t index, struct cell *cells)
{
	static const char *const leads[] = {
		[LOCK_ITSELF] = "", [LOCK_WAITER] = "  wanted by ", [LOCK_HOLDER] = "  held by   "};
	const struct lock_report *report = context;
	const struct lock_row *row = &report->table.rows.data[index];
	cells[LOCK_TIME] = (struct cell){.number = row->total, .tint = TINT_FAINT};
	cells[LOCK_PERCENT] = percent_cell(row->total, report->table.total);
	cells[LOCK_WAITS] = (struct cell){.number = row->waits, .is_absent = row->role == LOCK_HOLDER};
	cells[LOCK_NAME] = (struct cell){.text = lock_row_name(report->view, row),
					 .lead = str_from(leads[row->role]),
					 .tint = row->role == LOCK_ITSELF ? TINT_STRONG : TINT_NONE};
}

/* Keeps the first locks, and the first functions of each. Gives how many rows it drops. */
static size_t shorten(struct lock_table *table, uint64_t limit)
{
	size_t kept = 0, locks = 0, rank = 0, all = table->rows.len;
	enum lock_role previous = LOCK_ITSELF;
	vec_foreach (row, &table->rows) {
		locks += row->role == LOCK_ITSELF;
		rank = row->role == previous ? rank + 1 : 0;
		previous = row->role;
		if (!limit || (locks <= limit && rank < FUNCTIONS_FOR_EACH_LOCK))
			table->rows.data[kept++] = *row;
	}
	table->rows.len = kept;
	return all - kept;
}

static void write_locks_text(const struct view *view, const struct report_options *options, FILE *out)
{
	static const struct column columns[LOCK_COLUMN_COUNT] = {
		[LOCK_TIME] = {.title = "", .type = COLUMN_DURATION},
		[LOCK_PERCENT] = {.title = "Lost", .type = COLUMN_PERCENT},
		[LOCK_WAITS] = {.title = "Waits", .type = COLUMN_COUNT},
		[LOCK_NAME] = {.title = "Lock", .type = COLUMN_NAME},
	};
	struct lock_report report = {.view = view};
	lock_table_init(&report.table, view);
	size_t dropped = shorten(&report.table, options->limit);
	sheet_write_text(&(struct sheet){.view = view,
					 .columns = columns,
					 .shown = COLUMN_BIT(LOCK_COLUMN_COUNT) - 1,
					 .row_count = report.table.rows.len,
					 .fill = fill_lock,
					 .context = &report},
			 &options->style, out);
	if (dropped)
		fprintf(out, "\nLeft out: %zu smaller rows. --all shows them.\n", dropped);
	if (!report.table.rows.len)
		fputs("\nNo thread waited for a lock.\n", out);
	lock_table_deinit(&report.table);
}

static void begin_lock_row(const struct view *view, const struct lock_row *row, struct json_writer *json)
{
	json_begin_object(json, NULL);
	json_str(json, "name", lock_row_name(view, row));
	json_number(json, "total", cost_text(row->total, 0).digits);
	if (row->role != LOCK_HOLDER)
		json_uint(json, "waits", row->waits);
}

static void write_locks_json(const struct view *view, struct json_writer *json)
{
	SCOPED(lock_table_deinit) struct lock_table table;
	lock_table_init(&table, view);
	json_begin_array(json, "locks");
	for (size_t i = 0; i < table.rows.len;) {
		begin_lock_row(view, &table.rows.data[i++], json);
		for (enum lock_role role = LOCK_WAITER; role <= LOCK_HOLDER; role++) {
			json_begin_array(json, role == LOCK_WAITER ? "waiters" : "holders");
			for (; i < table.rows.len && table.rows.data[i].role == role; i++) {
				begin_lock_row(view, &table.rows.data[i], json);
				json_end_object(json);
			}
			json_end_array(json);
		}
		json_end_object(json);
	}
	json_end_array(json);
}

bool causes_write_text(const struct view *view, const struct report_options *options, FILE *out)
{
	if (!view_is_of_wakers(view) && !view_is_of_locks(view))
		return false;
	header_write_text(view, options->title, &options->style, out);
	if (view_is_of_wakers(view))
		write_wakers(view, options, NULL, out);
	else
		write_locks_text(view, options, out);
	return true;
}

void causes_write_json(const struct view *view, const struct report_options *options,
		       struct json_writer *json)
{
	if (view_is_of_wakers(view))
		write_wakers(view, options, json, NULL);
	else if (view_is_of_locks(view))
		write_locks_json(view, json);
}
