/* Writes a Profile in pieces, through gzip. Write errors are the file's to report. */
#pragma once

#include <zlib.h>

#include "formats/pprof/pprof.h"

struct pprof_stream {
	FILE *file;
	z_stream gzip;
	struct strbuf pending;
	struct strset strings; /* written so far */
};

void pprof_stream_init(struct pprof_stream *stream, FILE *file);
/* Writes out what is pending. */
void pprof_stream_deinit(struct pprof_stream *stream);

void pprof_stream_add(struct pprof_stream *stream, const Pprof__Profile *piece);
/* The position of `text` in the table of strings, to which it is written if it is new. */
int64_t pprof_stream_text(struct pprof_stream *stream, struct str text);

/* Writes one element of a repeated field: PPROF_STREAM_APPEND(stream, functions, &function). */
#define PPROF_STREAM_APPEND(stream, field, element)           \
	do {                                                  \
		__auto_type element_ = (element);             \
		Pprof__Profile piece_ = PPROF__PROFILE__INIT; \
		piece_.n_##field = 1;                         \
		piece_.field = &element_;                     \
		pprof_stream_add(stream, &piece_);            \
	} while (0)
