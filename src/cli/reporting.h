/* What the commands that print tables share. */
#pragma once

#include "cli/profiles.h"
#include "render/report/sheet.h"

#define GROUPING_WORDS "function|module|file|line|thread|process"
#define FORMAT_WORDS "text|json|csv"

struct table_settings {
	const char *output;
	int format; /* enum report_format */
	uint64_t limit;
	bool all;
};

/* The rows for a `struct table_settings` at this offset. */
// clang-format off
#define TABLE_OPTION_ROWS(at)                                                                         \
	{"limit", 'n', "N", OPTION_COUNT, (at) + offsetof(struct table_settings, limit),              \
	 "Show the first N rows. Default: 50 in text, all in JSON and CSV."},                         \
	{"all", 0, NULL, OPTION_FLAG, (at) + offsetof(struct table_settings, all), "Show all rows."}, \
	{"format", 0, FORMAT_WORDS, OPTION_CHOICE, (at) + offsetof(struct table_settings, format),    \
	 "How to write the result. Default: text."},                                                  \
	{"output", 'o', "FILE", OPTION_TEXT, (at) + offsetof(struct table_settings, output),          \
	 "Write here, not to standard output."}
// clang-format on

/* 0 for none. */
uint64_t table_limit(const struct table_settings *settings);

/* Colour and a width only if `file` is a terminal, and no width under --full-names. */
struct report_style style_for(FILE *file, enum report_format format, const struct view *view);

/* find_function(), which tells the user if the name could mean several. */
struct error *choose_function(const struct view *view, const char *name, uint32_t *symbol);
