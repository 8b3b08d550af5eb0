#include "formats/pprof/stream.h"

enum { BUFFER_BYTES = 32 << 10, GZIP_WINDOW_BITS = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };

static void compress_pending(struct pprof_stream *stream, int flush)
{
	stream->gzip.next_in = (Bytef *)stream->pending.data;
	stream->gzip.avail_in = (uInt)stream->pending.len;
	do {
		Bytef compressed[BUFFER_BYTES];
		stream->gzip.next_out = compressed;
		stream->gzip.avail_out = sizeof compressed;
		deflate(&stream->gzip, flush);
		fwrite(compressed, 1, sizeof compressed - stream->gzip.avail_out, stream->file);
	} while (!stream->gzip.avail_out);
	stream->gzip.next_out = NULL;
	stream->pending.len = 0;
}

void pprof_stream_init(struct pprof_stream *stream, FILE *file)
{
	*stream = (struct pprof_stream){.file = file};
	if (deflateInit2(&stream->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		alloc_failed();
	pprof_stream_text(stream, STR(""));
}

void pprof_stream_deinit(struct pprof_stream *stream)
{
	compress_pending(stream, Z_FINISH);
	deflateEnd(&stream->gzip);
	strbuf_deinit(&stream->pending);
	strset_deinit(&stream->strings);
}

void pprof_stream_add(struct pprof_stream *stream, const Pprof__Profile *piece)
{
	struct strbuf *pending = &stream->pending;
	vec_reserve(pending, pprof__profile__get_packed_size(piece));
	pending->len += pprof__profile__pack(piece, (uint8_t *)pending->data + pending->len);
	if (pending->len >= BUFFER_BYTES)
		compress_pending(stream, Z_NO_FLUSH);
}

int64_t pprof_stream_text(struct pprof_stream *stream, struct str text)
{
	size_t known = stream->strings.items.len;
	uint32_t position = strset_add(&stream->strings, text);
	if (position == known)
		PPROF_STREAM_APPEND(stream, strings, ((ProtobufCBinaryData){text.len, (uint8_t *)text.ptr}));
	return position;
}
