/* The options that several commands have, as rows for their tables. Each takes the offset of what it fills.
 */
#pragma once

#include "analysis/annotate/source_file.h"
#include "cli/common/reporting.h"
#include "cli/usage/command.h"
#include "render/svg/flame.h"

#define FORMAT_WORDS "text|json|csv"
#define WITHIN(at, type, field) ((at) + offsetof(struct type, field))

// clang-format off
#define OUTPUT_OPTION_ROW(at) \
	{"output", 'o', "FILE", OPTION_TEXT, at, "Write here, not to standard output."}

#define FORMAT_OPTION_ROW(at) \
	{"format", 0, FORMAT_WORDS, OPTION_CHOICE, at, "How to write the result. Default: text."}

#define SORT_OPTION_ROW(at, help) \
	{"sort", 0, "self|total|calls|name", OPTION_CHOICE, at, help " Default: self."}

#define GROUPING_OPTION_ROW(at)                                                                       \
	{"by", 0, "function|module|file|line|thread|process|command|cgroup|label:NAME", OPTION_GROUPING, at, \
	 "What a row of the table is. Default: function."}

#define TABLE_OPTION_ROWS(at)                                                                         \
	{"limit", 'n', "N", OPTION_COUNT, WITHIN(at, table_settings, limit),                          \
	 "Show the first N rows. Default: 50 in text, all in JSON and CSV."},                         \
	{"all", 0, NULL, OPTION_FLAG, WITHIN(at, table_settings, all), "Show all rows."},             \
	OUTPUT_OPTION_ROW(WITHIN(at, table_settings, output))

#define SOURCE_OPTION_ROWS(at)                                                                        \
	{"source-map", 0, "OLD=NEW", OPTION_LIST, WITHIN(at, source_paths, maps),                     \
	 "Look for source files that were recorded below OLD below NEW. Repeatable."},                \
	{"source-dir", 0, "DIR", OPTION_LIST, WITHIN(at, source_paths, dirs),                         \
	 "Look for source files below this folder, by the ends of their paths. Repeatable."}

#define MARK_OPTION_ROWS(at)                                                                          \
	{"mark-kernel", 0, NULL, OPTION_FLAG, WITHIN(at, write_options, mark_kernel),                 \
	 "folded: add _[k] to kernel frames."},                                                       \
	{"mark-jit", 0, NULL, OPTION_FLAG, WITHIN(at, write_options, mark_jit),                       \
	 "folded: add _[j] to JIT frames."},                                                          \
	{"mark-inlined", 0, NULL, OPTION_FLAG, WITHIN(at, write_options, mark_inlined),               \
	 "folded: add _[i] to inlined frames."}

#define PICTURE_OPTION_ROWS(at, default_title)                                                        \
	{"icicle", 0, NULL, OPTION_FLAG, WITHIN(at, flame_options, icicle),                           \
	 "Hang the graph from the top, like flamegraph.pl's --inverted."},                            \
	{"title", 0, "TEXT", OPTION_TEXT, WITHIN(at, flame_options, title),                           \
	 "The picture's title. Default: " default_title "."},                                         \
	{"subtitle", 0, "TEXT", OPTION_TEXT, WITHIN(at, flame_options, subtitle),                     \
	 "The line below it. Default: what was measured."},                                           \
	{"width", 0, "PIXELS", OPTION_COUNT, WITHIN(at, flame_options, width),                        \
	 "The picture's width. Default: 1200."},                                                      \
	{"min-width", 0, "PIXELS", OPTION_NUMBER, WITHIN(at, flame_options, min_width),               \
	 "Leave out narrower boxes, even on zooming. Default: 0."},                                   \
	{"max-height", 0, "PIXELS", OPTION_COUNT, WITHIN(at, flame_options, max_height),              \
	 "Squeeze the rows in which least happens, to stay within this. Default: 1200."},             \
	{"row-height", 0, "PIXELS", OPTION_COUNT, WITHIN(at, flame_options, row_height),              \
	 "The height of a frame. Default: 17."},                                                      \
	{"font-size", 0, "PIXELS", OPTION_COUNT, WITHIN(at, flame_options, font_size),                \
	 "The size of the names. Default: 11."}
// clang-format on
