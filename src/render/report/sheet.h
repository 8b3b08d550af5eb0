/*
 * A table that is described once, as columns and a function that fills a row, and written as text, JSON or
 * CSV. Text has the figures first, then the words, and the name last; the others follow the columns' order.
 */
#pragma once

#include "analysis/view/view.h"
#include "base/json_writer.h"

/* In the order of the words of --format. */
enum report_format { REPORT_TEXT, REPORT_JSON, REPORT_CSV };

struct report_style {
	int format;	/* enum report_format */
	unsigned width; /* to which text is fitted; 0 for no limit */
	bool colour;
};

enum tint { TINT_NONE, TINT_HOT, TINT_WARM, TINT_GOOD, TINT_KERNEL, TINT_FAINT, TINT_STRONG, TINT_COUNT };

enum column_type {
	COLUMN_COST,	      /* `number`, in the view's unit */
	COLUMN_COUNT,	      /* `number` */
	COLUMN_PERCENT,	      /* `real`; in text, `text` if there is one */
	COLUMN_RATIO,	      /* `real` */
	COLUMN_DURATION,      /* `number`, in nanoseconds whatever the view's unit */
	COLUMN_MEAN_DURATION, /* `real`, likewise */
	COLUMN_FLAG,	      /* `number` */
	COLUMN_WORDS,	      /* `text` */
	COLUMN_NAME,	      /* `text`, with `lead` and `mark`; it gets the width that is left */
};

struct column {
	const char *key;   /* for JSON and CSV; NULL if it is only in text */
	const char *title; /* NULL if it is not in text */
	enum column_type type;
	bool is_change;	      /* text gives it a sign */
	bool is_verbatim;     /* a COLUMN_NAME that holds no name, and is never shortened */
	bool is_spare;	      /* text drops it if the names need the room */
	unsigned char detail; /* unless 0, it is dropped before the spare ones, the highest first */
};

struct cell {
	cost_t number;
	double real;
	struct str text;
	struct str lead, mark;	 /* in text only: before and after it */
	const struct view *view; /* whose unit a cost is in, if not the sheet's */
	enum tint tint;
	bool is_blank;	/* in text only */
	bool is_absent; /* blank, or null */
};

enum { MOST_COLUMNS = 64 };
#define COLUMN_BIT(index) (UINT64_C(1) << (index))

struct sheet {
	const struct view *view;
	const struct column *columns;
	uint64_t shown;		/* a COLUMN_BIT for each */
	const char *name_title; /* in place of the title of the COLUMN_NAME, unless NULL */
	void (*fit_name)(struct strbuf *out, struct str name,
			 size_t columns); /* NULL for name_add_fitted() */
	size_t row_count;
	/* Sets the cells that are shown, which start as zeros. Their texts must last until the next call. */
	void (*fill)(void *context, size_t row, struct cell *cells);
	void *context;
};

static inline const struct view *cell_view(const struct sheet *sheet, const struct cell *cell)
{
	return cell->view ? cell->view : sheet->view;
}

/* As text or CSV. */
void sheet_write(const struct sheet *sheet, const struct report_style *style, FILE *out);
/* As an array of objects. */
void sheet_write_json(const struct sheet *sheet, struct json_writer *json, const char *key);

/* For the writers: clears `cells` and fills them. */
void sheet_fill(const struct sheet *sheet, size_t row, struct cell cells[MOST_COLUMNS]);
void sheet_write_text(const struct sheet *sheet, const struct report_style *style, FILE *out);

/* Appends `text` in its colour, if the style has colours. */
void add_tinted(struct strbuf *out, const struct report_style *style, enum tint tint, struct str text);

/* A percentage, tinted by how much it matters. */
struct cell percent_cell(cost_t part, cost_t whole);
/* A function's name, marked and tinted by its kind. */
struct cell function_cell(struct str name, enum frame_kind kind, bool inlined);
