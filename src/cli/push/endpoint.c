#include "cli/push/endpoint.h"

#include <ctype.h>

#include "base/text.h"
#include "formats/otlp/wire.h"

#define DEFAULT_TIMEOUT_MS 10000
/* Pyroscope takes 30 labels of 2048 bytes, among them Cairn's own and those of the samples. */
enum { MOST_LABELS = 16, LONGEST_LABEL = 1024, SHORTEST_SECRET = 4, LONGEST_QUOTE = 300 };

static struct str keep(struct endpoint *endpoint, struct str text)
{
	return (struct str){arena_copy(&endpoint->arena, text), text.len};
}

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
	const char *value = getenv(name);
	return value && str_trim(str_from(value)).len ? value : NULL;
}

/* The variable for profiles, or else that for all signals. */
static const char *otlp_variable(const struct endpoint *endpoint, const char *suffix)
{
	AUTO(free) char *own = xasprintf("OTEL_EXPORTER_OTLP_PROFILES_%s", suffix);
	AUTO(free) char *shared = xasprintf("OTEL_EXPORTER_OTLP_%s", suffix);
	return endpoint->protocol->takes_otel_variables ? variable(own) ?: variable(shared) : NULL;
}

static struct error *choose_url(struct endpoint *endpoint, const char *given)
{
	const char *source = given ?: otlp_variable(endpoint, "ENDPOINT");
	if (!source)
		return error_usage("--url must name the server%s; nothing is sent without it",
				   endpoint->protocol->takes_otel_variables
					   ? ", unless OTEL_EXPORTER_OTLP_ENDPOINT does"
					   : "");
	struct str query = str_trim(str_from(source)), base = str_split(&query, '?'), rest = base;
	if (!str_strip_prefix(&rest, STR("http://")) && !str_strip_prefix(&rest, STR("https://")))
		return error_usage("the server's URL must start with https:// or http://");
	struct str scheme = str_between(base.ptr, rest.ptr);
	const char *user_end = str_find_last_char(rest, '@');
	if (user_end && given)
		return error_usage("a password in --url would be seen by every user of this machine; "
				   "use --token-file or --header-file");
	bool is_whole = !given && variable("OTEL_EXPORTER_OTLP_PROFILES_ENDPOINT");
	while (!is_whole && str_strip_suffix(&rest, STR("/")))
		continue;
	const char *path = is_whole || str_ends_with(rest, str_from(endpoint->protocol->path))
				   ? ""
				   : endpoint->protocol->path;
	AUTO(free)
	char *url = xasprintf("%.*s%.*s%s%s%.*s", STR_ARG(scheme), STR_ARG(rest), path, query.len ? "?" : "",
			      STR_ARG(query));
	AUTO(free)
	char *shown = xasprintf("%.*s%.*s%s", STR_ARG(scheme),
				STR_ARG(user_end ? str_between(user_end + 1, str_end(rest)) : rest), path);
	endpoint->url = keep(endpoint, str_from(url)).ptr;
	endpoint->shown_url = keep(endpoint, str_from(shown)).ptr;
	vec_push(&endpoint->secrets, keep(endpoint, query));
	return NULL;
}

static bool is_header_name(struct str name)
{
	for (const char *at = name.ptr; at < str_end(name); at++)
		if (!isascii(*at) || !(isalnum(*at) || (*at && strchr("-_.", *at))))
			return false;
	return name.len;
}

/* The first of a name counts. False if it cannot be a header. */
static bool add_header(struct endpoint *endpoint, struct str name, struct str value)
{
	name = str_trim(name);
	value = keep(endpoint, str_trim(value));
	if (!is_header_name(name) || !value.len || !text_is_printable(value))
		return false;
	const char *space = str_find_last_char(value, ' ');
	vec_push(&endpoint->secrets, space ? str_between(space + 1, str_end(value)) : value);
	AUTO(free) char *header = xasprintf("%.*s: %s", STR_ARG(name), value.ptr);
	vec_foreach (known, &endpoint->headers)
		if (strncasecmp(*known, header, name.len + 1) == 0)
			return true;
	vec_push(&endpoint->headers, keep(endpoint, str_from(header)).ptr);
	return true;
}

static struct error *read_file(struct endpoint *endpoint, const char *path, struct str *text)
{
	AUTO(input_destroy) struct input *input = NULL;
	TRY(input_open(path, &input));
	TRY(input_peek_all(input, text));
	str_strip_prefix(text, STR("\xef\xbb\xbf"));
	*text = keep(endpoint, *text);
	return NULL;
}

static struct error *add_token(struct endpoint *endpoint, const char *path)
{
	struct str token = str_from(variable("CAIRN_PUSH_TOKEN"));
	if (path)
		TRY(read_file(endpoint, path, &token));
	else if (!token.len)
		return NULL;
	AUTO(free) char *value = xasprintf("Bearer %.*s", STR_ARG(str_trim(token)));
	if (!str_trim(token).len || !add_header(endpoint, STR("Authorization"), str_from(value)))
		return error_new("%s must hold a token on one line, and nothing else",
				 path ?: "CAIRN_PUSH_TOKEN");
	return NULL;
}

static struct error *add_header_file(struct endpoint *endpoint, const char *path)
{
	struct str text = STR("");
	if (path)
		TRY(read_file(endpoint, path, &text));
	for (unsigned number = 1; text.len; number++) {
		struct str value = str_trim(str_split(&text, '\n')), name = str_split(&value, ':');
		if ((name.len || value.len) && !str_starts_with(name, STR("#")) &&
		    !add_header(endpoint, name, value))
			return error_new("%s:%u: this is not a header, such as 'X-Scope-OrgID: team'", path,
					 number);
	}
	return NULL;
}

static struct str percent_decoded(struct endpoint *endpoint, struct str text)
{
	SCOPED(strbuf_deinit) struct strbuf plain = {0};
	for (text = str_trim(text); text.len;) {
		size_t before = plain.len;
		if (text.ptr[0] == '%')
			strbuf_add_from_hex(&plain, str_head(str_skip(text, 1), 2));
		bool is_escape = plain.len > before;
		if (!is_escape)
			strbuf_add_char(&plain, text.ptr[0]);
		text = str_skip(text, is_escape ? 3 : 1);
	}
	return keep(endpoint, strbuf_str(&plain));
}

void add_label_once(pair_vec *labels, struct str name, struct str value)
{
	vec_foreach (known, labels)
		if (str_equal(known->name, name))
			return;
	if (value.len)
		vec_push(labels, (struct text_pair){name, value});
}

static bool add_label(struct endpoint *endpoint, struct str name, struct str value)
{
	add_label_once(&endpoint->labels, name, value);
	return name.len && value.len && !str_starts_with(name, STR("__")) && name.len <= LONGEST_LABEL &&
	       value.len <= LONGEST_LABEL && text_is_printable(name) && text_is_printable(value);
}

/* "name=value,name=value", with %XX for other bytes. */
static struct error *add_pairs(struct endpoint *endpoint, const char *what, const char *list,
			       bool (*add)(struct endpoint *endpoint, struct str name, struct str value))
{
	for (struct str rest = str_from(list); rest.len;) {
		struct str value = str_trim(str_split(&rest, ',')), name = str_split(&value, '=');
		if ((name.len || value.len) &&
		    !add(endpoint, percent_decoded(endpoint, name), percent_decoded(endpoint, value)))
			return error_new("%s is not a list such as name=value,name=value", what);
	}
	return NULL;
}

static struct error *add_labels(struct endpoint *endpoint, const struct push_options *options)
{
	vec_foreach (tag, &options->tags) {
		struct str value = str_from(*tag), name = str_split(&value, '=');
		if (!add_label(endpoint, name, value))
			return error_usage("--tag takes NAME=VALUE, each of up to %d bytes of text, and a "
					   "name that does not start with __",
					   LONGEST_LABEL);
	}
	const char *service = options->service ?: variable("OTEL_SERVICE_NAME");
	if (service && !add_label(endpoint, STR(KEY_SERVICE), str_from(service)))
		return error_usage("a service's name is up to %d bytes of text", LONGEST_LABEL);
	TRY(add_pairs(endpoint, "OTEL_RESOURCE_ATTRIBUTES", variable("OTEL_RESOURCE_ATTRIBUTES"), add_label));
	if (endpoint->labels.len > MOST_LABELS && !endpoint->protocol->takes_otel_variables)
		return error_usage("%s takes up to %d labels of your own", endpoint->protocol->name,
				   MOST_LABELS);
	return NULL;
}

static struct error *choose_transport(struct endpoint *endpoint, const struct push_options *options)
{
	const char *protocol = otlp_variable(endpoint, "PROTOCOL"),
		   *compression = otlp_variable(endpoint, "COMPRESSION");
	const char *timeout = otlp_variable(endpoint, "TIMEOUT");
	if (protocol && strcmp(protocol, "http/protobuf") != 0 && !options->url)
		return error_new("OTEL_EXPORTER_OTLP_PROTOCOL is %s, but Cairn sends only http/protobuf; "
				 "name that port, "
				 "usually 4318, with --url",
				 protocol);
	if (compression && strcmp(compression, "gzip") != 0 && strcmp(compression, "none") != 0)
		return error_new("OTEL_EXPORTER_OTLP_COMPRESSION must be gzip or none");
	uint64_t milliseconds = DEFAULT_TIMEOUT_MS;
	if (timeout && !str_to_u64(str_trim(str_from(timeout)), &milliseconds))
		return error_new("OTEL_EXPORTER_OTLP_TIMEOUT must be a number of milliseconds");
	endpoint->timeout_ms = (long)MIN(
		options->timeout > 0 ? MAX(options->timeout * 1000, 1) : (double)milliseconds, INT32_MAX);
	endpoint->compresses = !compression || strcmp(compression, "gzip") == 0;
	endpoint->ca_file = options->ca_file ?: otlp_variable(endpoint, "CERTIFICATE") ?: variable("SSL_CERT_FILE");
	endpoint->client_certificate = otlp_variable(endpoint, "CLIENT_CERTIFICATE");
	endpoint->client_key = otlp_variable(endpoint, "CLIENT_KEY");
	return NULL;
}

struct error *endpoint_init(struct endpoint *endpoint, const struct push_options *options)
{
	*endpoint = (struct endpoint){.sends_command_lines = options->sends_command_lines};
	TRY(protocol_find(options->protocol, &endpoint->protocol));
	TRY(choose_url(endpoint, options->url));
	TRY(choose_transport(endpoint, options));
	TRY(add_header_file(endpoint, options->header_file));
	TRY(add_token(endpoint, options->token_file));
	TRY(add_pairs(endpoint, "CAIRN_PUSH_HEADERS", variable("CAIRN_PUSH_HEADERS"), add_header));
	TRY(add_pairs(endpoint, "OTEL_EXPORTER_OTLP_HEADERS", otlp_variable(endpoint, "HEADERS"),
		      add_header));
	return add_labels(endpoint, options);
}

void endpoint_deinit(struct endpoint *endpoint)
{
	vec_deinit(&endpoint->headers);
	vec_deinit(&endpoint->secrets);
	vec_deinit(&endpoint->labels);
	arena_deinit(&endpoint->arena);
}

static size_t secret_at(const struct endpoint *endpoint, struct str text)
{
	size_t longest = 0;
	vec_foreach (secret, &endpoint->secrets)
		if (secret->len >= SHORTEST_SECRET && str_starts_with(text, *secret))
			longest = MAX(longest, secret->len);
	return longest;
}

void endpoint_add_quote(const struct endpoint *endpoint, struct strbuf *out, struct str text)
{
	size_t end = out->len + LONGEST_QUOTE;
	for (text = str_trim(text); text.len && out->len < end;) {
		size_t secret = secret_at(endpoint, text);
		if (secret)
			strbuf_add(out, STR("[secret]"));
		else
			strbuf_add_char(out, (char)(char_is_blank(text.ptr[0]) ? ' ' : text.ptr[0]));
		text = str_skip(text, MAX(secret, 1));
	}
	if (text.len)
		strbuf_add(out, STR("..."));
}
