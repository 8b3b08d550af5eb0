#include "cli/push/protocol.h"

#include <ctype.h>
#include <endian.h>

#include "formats/otlp/wire.h"
#include "formats/pprof/pprof.h"

static struct error *encode_otlp(const struct piece *pieces, size_t count, struct strbuf *body,
				 size_t *plain_bytes)
{
	SCOPED(otlp_message_deinit) struct otlp_message message;
	otlp_message_init(&message);
	for (size_t i = 0; i < count; i++)
		TRY(otlp_message_add(&message, pieces[i].view, pieces[i].labels));
	otlp_message_pack(&message, body);
	*plain_bytes = body->len;
	return NULL;
}

static bool read_otlp_success(struct str body, int64_t *rejected, struct strbuf *remark)
{
	Otlp__Response *response = otlp__response__unpack(NULL, body.len, (const uint8_t *)body.ptr);
	if (!response)
		return false;
	if (response->partial_success) {
		*rejected = response->partial_success->rejected_profiles;
		strbuf_add(remark, wire_str(response->partial_success->message));
	}
	otlp__response__free_unpacked(response, NULL);
	return true;
}

static bool read_otlp_failure(struct str body, struct strbuf *reason)
{
	Otlp__Status *status = otlp__status__unpack(NULL, body.len, (const uint8_t *)body.ptr);
	bool has_reason = status && status->message.len;
	if (has_reason)
		strbuf_add(reason, wire_str(status->message));
	otlp__status__free_unpacked(status, NULL);
	return has_reason;
}

void add_plain_label_name(struct strbuf *out, struct str name)
{
	if (!name.len || char_is_digit(name.ptr[0]))
		strbuf_add_char(out, '_');
	for (const char *at = name.ptr; at < str_end(name); at++)
		strbuf_add_char(out, isascii(*at) && isalnum(*at) ? *at : '_');
}

/* The fields of push.v1.PushRequest, its RawProfileSeries, LabelPair and RawSample. */
enum { SERIES = 1, SERIES_LABELS = 1, SERIES_SAMPLES = 2, PAIR_NAME = 1, PAIR_VALUE = 2, RAW_PROFILE = 1 };

/* Two names may be one once they are plain, and the server refuses a series that has a name twice. */
static void add_pyroscope_label(struct strbuf *series, struct strset *names, struct str name,
				struct str value)
{
	SCOPED(strbuf_deinit) struct strbuf plain = {0}, pair = {0};
	add_plain_label_name(&plain, name);
	size_t known = names->items.len;
	if (strset_add(names, strbuf_str(&plain)) < known)
		return;
	wire_add_field(&pair, PAIR_NAME, strbuf_str(&plain));
	wire_add_field(&pair, PAIR_VALUE, value);
	wire_add_field(series, SERIES_LABELS, strbuf_str(&pair));
}

static struct error *add_pprof(const struct view *view, struct strbuf *series, size_t *plain_bytes)
{
	AUTO(free) char *bytes = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&bytes, &size);
	if (!memory)
		alloc_failed();
	struct error *err = pprof_write(view, &(struct write_options){0}, memory);
	fclose(memory);
	TRY(err);
	uint32_t plain_size; /* which gzip puts last */
	memcpy(&plain_size, bytes + size - sizeof plain_size, sizeof plain_size);
	*plain_bytes += le32toh(plain_size);
	SCOPED(strbuf_deinit) struct strbuf sample = {0};
	wire_add_field(&sample, RAW_PROFILE, (struct str){bytes, size});
	wire_add_field(series, SERIES_SAMPLES, strbuf_str(&sample));
	return NULL;
}

static struct error *encode_pyroscope(const struct piece *pieces, size_t count, struct strbuf *body,
				      size_t *plain_bytes)
{
	*plain_bytes = 0;
	for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
		SCOPED(strbuf_deinit) struct strbuf series = {0};
		SCOPED(strset_deinit) struct strset names = {0};
		struct str metric = str_from(piece->view->metric_name);
		add_pyroscope_label(&series, &names, STR("__name__"),
				    str_equal(metric, STR("cpu")) ? STR("process_cpu") : metric);
		/* Or the server would take some metrics for totals since the start, and subtract. */
		add_pyroscope_label(&series, &names, STR("__delta__"), STR("false"));
		vec_foreach (label, piece->labels)
			add_pyroscope_label(&series, &names, label->name, label->value);
		TRY(add_pprof(piece->view, &series, plain_bytes));
		wire_add_field(body, SERIES, strbuf_str(&series));
	}
	return NULL;
}

static bool read_pyroscope_success(struct str body, int64_t *rejected, struct strbuf *remark)
{
	(void)remark;
	*rejected = 0;
	return !body.len;
}

struct error *protocol_find(const char *name, const struct protocol **protocol)
{
	static const struct protocol protocols[] = {
		{"otlp", "/v1development/profiles", "application/x-protobuf", true, encode_otlp,
		 read_otlp_success, read_otlp_failure},
		{"pyroscope", "/push.v1.PusherService/Push", "application/proto", false, encode_pyroscope,
		 read_pyroscope_success, NULL},
	};
	for (*protocol = protocols; *protocol < protocols + ARRAY_LEN(protocols); ++*protocol)
		if (strcmp((*protocol)->name, name) == 0)
			return NULL;
	return error_usage("cannot push to '%s'; the protocols are otlp and pyroscope", name);
}
