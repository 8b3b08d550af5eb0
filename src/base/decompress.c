#include "base/decompress.h"

#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

struct decompressor {
	ZSTD_DStream *zstd; /* NULL for gzip */
	z_stream gzip;
	bool at_boundary;
};

struct decompressor *decompressor_create(struct str head)
{
	enum { GZIP_WRAPPER = 16 };
	/* pzstd starts with a skippable frame. */
	bool is_zstd = str_starts_with(head, STR("\x28\xb5\x2f\xfd")) ||
		       str_starts_with(head, STR("\x50\x2a\x4d\x18"));
	if (!is_zstd && !str_starts_with(head, STR("\x1f\x8b")))
		return NULL;
	struct decompressor *decompressor = xcalloc(1, sizeof *decompressor);
	if (is_zstd ? !(decompressor->zstd = ZSTD_createDStream())
		    : inflateInit2(&decompressor->gzip, MAX_WBITS + GZIP_WRAPPER) != Z_OK)
		alloc_failed();
	return decompressor;
}

void decompressor_destroy(struct decompressor *decompressor)
{
	if (!decompressor)
		return;
	if (decompressor->zstd)
		ZSTD_freeDStream(decompressor->zstd);
	else
		inflateEnd(&decompressor->gzip);
	free(decompressor);
}

static struct error *run_zstd(struct decompressor *decompressor, struct str *source, struct strbuf *out)
{
	ZSTD_inBuffer from = {source->ptr, source->len, 0};
	ZSTD_outBuffer to = {out->data, out->cap, out->len};
	size_t status = ZSTD_decompressStream(decompressor->zstd, &to, &from);
	if (ZSTD_isError(status))
		return error_new("damaged zstd data: %s", ZSTD_getErrorName(status));
	if (from.pos || to.pos != out->len)
		decompressor->at_boundary = status == 0;
	*source = str_skip(*source, from.pos);
	out->len = to.pos;
	return NULL;
}

static struct error *run_gzip(struct decompressor *decompressor, struct str *source, struct strbuf *out)
{
	z_stream *stream = &decompressor->gzip;
	if (decompressor->at_boundary && !source->len)
		return NULL;
	if (decompressor->at_boundary)
		inflateReset(stream);
	stream->next_in = (const Bytef *)source->ptr;
	stream->avail_in = (uInt)MIN(source->len, INT_MAX);
	stream->next_out = (Bytef *)out->data + out->len;
	stream->avail_out = (uInt)MIN(out->cap - out->len, INT_MAX);
	int status = inflate(stream, Z_NO_FLUSH);
	*source = str_between((const char *)stream->next_in, str_end(*source));
	out->len = (size_t)((char *)stream->next_out - out->data);
	decompressor->at_boundary = status == Z_STREAM_END;
	if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
		return error_new("damaged gzip data: %s", stream->msg ? stream->msg : zError(status));
	return NULL;
}

struct error *decompressor_run(struct decompressor *decompressor, struct str *source, struct strbuf *out)
{
	return decompressor->zstd ? run_zstd(decompressor, source, out) : run_gzip(decompressor, source, out);
}

bool decompressor_at_boundary(const struct decompressor *decompressor)
{
	return decompressor->at_boundary;
}
