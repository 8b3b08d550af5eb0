/* What the readers of perf maps and jitdump files share: the code that a process has announced so far. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/strset.h"
#include "binary/names/symbol.h"

struct jit_line {
	uint64_t offset; /* from the start of its code */
	struct symbol_frame frame;
};

/* Bytes of a jitdump file. */
struct jit_extent {
	int fd;
	uint32_t size;
	uint64_t offset;
};

struct jit_code {
	uint64_t start, size;
	int64_t time; /* when it appeared; INT64_MIN in a map */
	const struct symbol_frame *frame;
	const struct jit_line *lines; /* by offset */
	size_t line_count;
	struct jit_extent bytes, eh_frame; /* empty in a map */
};

/* Zero-initialized is empty. */
struct jit_codes {
	VEC(struct jit_code) list; /* in order of arrival */
	struct strset texts;
	VEC(const struct symbol_frame *) frames; /* by name in `texts`; NULL for a text that is no name */
	struct arena arena;
};

void jit_codes_deinit(struct jit_codes *codes);
const char *jit_codes_text(struct jit_codes *codes, struct str text);
/* One frame for each name. */
const struct symbol_frame *jit_codes_frame(struct jit_codes *codes, struct str name);

/* Each reader takes the whole records at the start of `unread`, and leaves the rest for when more has come.
 */
void perf_map_read(struct jit_codes *codes, struct str *unread);

/* Zero-initialized is at the start of the file. */
struct jitdump_reader {
	int fd;
	uint64_t offset;
	bool swap, has_cpu_timestamps;
	uint64_t lines_address; /* the code that `lines` will belong to */
	VEC(struct jit_line) lines;
	struct jit_extent eh_frame; /* of the next code */
	struct map codes_by_index;
};

void jitdump_reader_deinit(struct jitdump_reader *reader);
struct error *jitdump_read(struct jitdump_reader *reader, struct jit_codes *codes, struct str *unread);
