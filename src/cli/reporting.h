/* What the commands that print tables share. */
#pragma once

#include "analysis/source_file.h"
#include "cli/profiles.h"
#include "render/report/sheet.h"

#define GROUPING_WORDS "function|module|file|line|thread|process"
#define ORDER_WORDS "self|total|calls|name"
#define FORMAT_WORDS "text|json|csv"

struct table_settings {
	const char *output;
	int format; /* enum report_format */
	uint64_t limit;
	bool all;
};

/* Rows for the commands' tables of options. Each takes the offset of what it fills. */
// clang-format off
#define FORMAT_OPTION_ROW(at) \
	{"format", 0, FORMAT_WORDS, OPTION_CHOICE, at, "How to write the result. Default: text."}
#define OUTPUT_OPTION_ROW(at) \
	{"output", 'o', "FILE", OPTION_TEXT, at, "Write here, not to standard output."}
#define TABLE_OPTION_ROWS(at)                                                                         \
	{"limit", 'n', "N", OPTION_COUNT, (at) + offsetof(struct table_settings, limit),              \
	 "Show the first N rows. Default: 50 in text, all in JSON and CSV."},                         \
	{"all", 0, NULL, OPTION_FLAG, (at) + offsetof(struct table_settings, all), "Show all rows."}, \
	OUTPUT_OPTION_ROW((at) + offsetof(struct table_settings, output))
#define SOURCE_OPTION_ROWS(at)                                                                        \
	{"source-map", 0, "OLD=NEW", OPTION_LIST, (at) + offsetof(struct source_paths, maps),         \
	 "Look for source files that were recorded below OLD below NEW. Repeatable."},                \
	{"source-dir", 0, "DIR", OPTION_LIST, (at) + offsetof(struct source_paths, dirs),             \
	 "Look for source files below this folder, by the ends of their paths. Repeatable."}
// clang-format on

/* 0 for none. */
uint64_t table_limit(const struct table_settings *settings);

/* True on a terminal, unless NO_COLOR is set. */
bool wants_colour(FILE *file);

/* Colour and a width only if `file` is a terminal, and no width under --full-names. */
struct report_style style_for(FILE *file, enum report_format format, const struct view *view);

/* find_function(), which tells the user if the name could mean several. */
struct error *choose_function(const struct view *view, const char *name, uint32_t *symbol);
