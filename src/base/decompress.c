#include "base/decompress.h"

#include <lzma.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#define XZ_MEMORY_BYTES (UINT64_C(512) << 20) /* xz -9 needs 65 MiB */

enum method { GZIP, ZSTD, XZ };

struct decompressor {
	enum method method;
	ZSTD_DStream *zstd;
	z_stream gzip;
	lzma_stream xz;
	bool at_boundary;
};

static bool start_xz(struct decompressor *decompressor)
{
	return lzma_stream_decoder(&decompressor->xz, XZ_MEMORY_BYTES, 0) == LZMA_OK;
}

static bool start(struct decompressor *decompressor)
{
	enum { GZIP_WRAPPER = 16 };
	if (decompressor->method == GZIP)
		return inflateInit2(&decompressor->gzip, MAX_WBITS + GZIP_WRAPPER) == Z_OK;
	if (decompressor->method == XZ)
		return start_xz(decompressor);
	decompressor->zstd = ZSTD_createDStream();
	return decompressor->zstd;
}

struct decompressor *decompressor_create(struct str head)
{
	/* pzstd starts with a skippable frame. */
	bool is_zstd = str_starts_with(head, STR("\x28\xb5\x2f\xfd")) ||
		       str_starts_with(head, STR("\x50\x2a\x4d\x18"));
	bool is_xz = str_starts_with(head, STR("\3757zX"));
	if (!is_zstd && !is_xz && !str_starts_with(head, STR("\x1f\x8b")))
		return NULL;
	struct decompressor *decompressor = xcalloc(1, sizeof *decompressor);
	decompressor->method = is_zstd ? ZSTD : is_xz ? XZ : GZIP;
	if (!start(decompressor))
		alloc_failed();
	return decompressor;
}

void decompressor_destroy(struct decompressor *decompressor)
{
	if (!decompressor)
		return;
	ZSTD_freeDStream(decompressor->zstd);
	lzma_end(&decompressor->xz);
	if (decompressor->method == GZIP)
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

static struct error *run_xz(struct decompressor *decompressor, struct str *source, struct strbuf *out)
{
	lzma_stream *stream = &decompressor->xz;
	while (decompressor->at_boundary && str_strip_prefix(source, STR("\0"))) /* padding */
		continue;
	if (decompressor->at_boundary && !source->len)
		return NULL;
	if (decompressor->at_boundary && !start_xz(decompressor))
		alloc_failed();
	stream->next_in = (const uint8_t *)source->ptr;
	stream->avail_in = source->len;
	stream->next_out = (uint8_t *)out->data + out->len;
	stream->avail_out = out->cap - out->len;
	lzma_ret status = lzma_code(stream, LZMA_RUN);
	*source = str_skip(*source, source->len - stream->avail_in);
	out->len = out->cap - stream->avail_out;
	decompressor->at_boundary = status == LZMA_STREAM_END;
	if (status == LZMA_MEMLIMIT_ERROR)
		return error_new("this xz data needs more than 512 MiB to decompress; run it through xz -d");
	return status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR
		       ? NULL
		       : error_new("damaged xz data");
}

struct error *decompressor_run(struct decompressor *decompressor, struct str *source, struct strbuf *out)
{
	if (decompressor->method == XZ)
		return run_xz(decompressor, source, out);
	return decompressor->zstd ? run_zstd(decompressor, source, out) : run_gzip(decompressor, source, out);
}

bool decompressor_at_boundary(const struct decompressor *decompressor)
{
	return decompressor->at_boundary;
}
