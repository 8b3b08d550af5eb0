#include "cli/push/http.h"

#include <curl/curl.h>
#include <libdeflate.h>

#include "base/library.h"

enum { LARGEST_ANSWER = 4 << 20, GZIP_LEVEL = 6 };

struct libcurl {
	__typeof__(curl_easy_init) *init;
	__typeof__(curl_easy_cleanup) *cleanup;
	CURLcode (*set)(CURL *curl, CURLoption option, ...);
	CURLcode (*get)(CURL *curl, CURLINFO info, ...);
	__typeof__(curl_easy_perform) *perform;
	__typeof__(curl_easy_strerror) *explain;
	__typeof__(curl_slist_append) *append;
	__typeof__(curl_slist_free_all) *free_list;
};

static const struct library_function libcurl_functions[] = {
	LOADED_FUNCTION(curl_easy_init, struct libcurl, init),
	LOADED_FUNCTION(curl_easy_cleanup, struct libcurl, cleanup),
	LOADED_FUNCTION(curl_easy_setopt, struct libcurl, set),
	LOADED_FUNCTION(curl_easy_getinfo, struct libcurl, get),
	LOADED_FUNCTION(curl_easy_perform, struct libcurl, perform),
	LOADED_FUNCTION(curl_easy_strerror, struct libcurl, explain),
	LOADED_FUNCTION(curl_slist_append, struct libcurl, append),
	LOADED_FUNCTION(curl_slist_free_all, struct libcurl, free_list),
};

struct http {
	const struct endpoint *endpoint;
	struct libcurl library;
	CURL *curl;
	struct curl_slist *headers;
	struct strbuf compressed, answer;
	char failure[CURL_ERROR_SIZE];
};

static size_t take_answer(char *bytes, size_t size, size_t count, void *context)
{
	struct strbuf *answer = context;
	if (answer->len + size * count > LARGEST_ANSWER)
		return 0;
	strbuf_add(answer, (struct str){bytes, size * count});
	return size * count;
}

static void add_header(struct http *http, const char *header)
{
	http->headers = http->library.append(http->headers, header);
	if (!http->headers)
		alloc_failed();
}

static void set_headers(struct http *http)
{
	AUTO(free) char *type = xasprintf("Content-Type: %s", http->endpoint->protocol->content_type);
	add_header(http, type);
	add_header(http, "Expect:"); /* which would cost a round trip */
	if (http->endpoint->compresses)
		add_header(http, "Content-Encoding: gzip");
	vec_foreach (header, &http->endpoint->headers)
		add_header(http, *header);
	http->library.set(http->curl, CURLOPT_HTTPHEADER, http->headers);
}

struct error *http_create(const struct endpoint *endpoint, struct http **result)
{
	struct http *http = *result = xcalloc(1, sizeof *http);
	http->endpoint = endpoint;
	TRY(error_wrap(
		library_load("libcurl.so.4", libcurl_functions, ARRAY_LEN(libcurl_functions), &http->library),
		"pushing needs libcurl (on Debian, libcurl4)"));
	CURL *curl = http->curl = http->library.init();
	if (!curl)
		return error_new("libcurl cannot be started");
	CURLcode (*set)(CURL *, CURLoption, ...) = http->library.set;
	set(curl, CURLOPT_URL, endpoint->url);
	set(curl, CURLOPT_USERAGENT, "cairn/" CAIRN_VERSION);
	set(curl, CURLOPT_TIMEOUT_MS, endpoint->timeout_ms);
	set(curl, CURLOPT_ERRORBUFFER, http->failure);
	set(curl, CURLOPT_WRITEFUNCTION, take_answer);
	set(curl, CURLOPT_WRITEDATA, &http->answer);
	set(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
	set(curl, CURLOPT_SSLCERT, endpoint->client_certificate);
	set(curl, CURLOPT_SSLKEY, endpoint->client_key);
	if (endpoint->ca_file) {
		set(curl, CURLOPT_CAINFO, endpoint->ca_file);
		set(curl, CURLOPT_CAPATH, NULL);
	}
	set_headers(http);
	return NULL;
}

void http_destroy(struct http *http)
{
	if (!http)
		return;
	if (http->curl) {
		http->library.cleanup(http->curl);
		http->library.free_list(http->headers);
	}
	strbuf_deinit(&http->compressed);
	strbuf_deinit(&http->answer);
	free(http);
}

static struct str compressed(struct strbuf *out, struct str plain)
{
	struct libdeflate_compressor *gzip = libdeflate_alloc_compressor(GZIP_LEVEL);
	if (!gzip)
		alloc_failed();
	out->len = 0;
	vec_reserve(out, libdeflate_gzip_compress_bound(gzip, plain.len));
	out->len = libdeflate_gzip_compress(gzip, plain.ptr, plain.len, out->data, out->cap);
	libdeflate_free_compressor(gzip);
	return strbuf_str(out);
}

static bool may_pass(CURLcode code)
{
	return code != CURLE_URL_MALFORMAT && code != CURLE_UNSUPPORTED_PROTOCOL &&
	       code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE &&
	       code != CURLE_SSL_CERTPROBLEM && code != CURLE_WRITE_ERROR;
}

struct http_answer http_post(struct http *http, struct str body)
{
	const struct libcurl *library = &http->library;
	body = http->endpoint->compresses ? compressed(&http->compressed, body) : body;
	library->set(http->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.len);
	library->set(http->curl, CURLOPT_POSTFIELDS, body.ptr);
	http->answer.len = 0;
	CURLcode code = library->perform(http->curl);
	if (code != CURLE_OK) {
		const char *why = code == CURLE_WRITE_ERROR ? "the answer is far too long"
				  : *http->failure	    ? http->failure
							    : library->explain(code);
		return (struct http_answer){.may_pass = may_pass(code), .body = str_from(why)};
	}
	struct http_answer answer = {.body = strbuf_str(&http->answer)};
	curl_off_t seconds = 0;
	library->get(http->curl, CURLINFO_RESPONSE_CODE, &answer.status);
	library->get(http->curl, CURLINFO_RETRY_AFTER, &seconds);
	answer.retry_after = MAX(seconds, 0);
	return answer;
}
