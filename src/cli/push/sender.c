#include "cli/push/sender.h"

#include <inttypes.h>
#include <sys/random.h>

#include "base/clock.h"
#include "cli/push/request.h"

#define FIRST_BACKOFF_NS (500 * NS_PER_MS)
#define LONGEST_RETRY_AFTER 86400

/* Pyroscope's default limits are the tightest: 16,000 samples in a profile, and a burst of 2 MiB. */
enum { MOST_ROWS = 16000, MOST_PLAIN_BYTES = 2000000, MOST_DOUBLINGS = 9 };

struct error *sender_init(struct sender *sender, const struct push_options *options)
{
	*sender = (struct sender){.most_rows = MOST_ROWS};
	TRY(endpoint_init(&sender->endpoint, options));
	return http_create(&sender->endpoint, &sender->http);
}

void sender_deinit(struct sender *sender)
{
	http_destroy(sender->http);
	endpoint_deinit(&sender->endpoint);
	strbuf_deinit(&sender->reason);
}

static void add_quote(struct sender *sender, struct str text)
{
	if (str_trim(text).len)
		strbuf_add(&sender->reason, STR(": "));
	endpoint_add_quote(&sender->endpoint, &sender->reason, text);
}

static enum outcome judge_success(struct sender *sender, struct http_answer answer)
{
	const struct protocol *protocol = sender->endpoint.protocol;
	int64_t rejected = 0;
	SCOPED(strbuf_deinit) struct strbuf remark = {0};
	bool is_understood = protocol->read_success(answer.body, &rejected, &remark) ||
			     str_equal(str_trim(answer.body), STR("{}"));
	if (is_understood && !rejected && !remark.len)
		return DELIVERED;
	sender->reason.len = 0;
	if (!is_understood) {
		strbuf_printf(&sender->reason, "its answer is not that of a server for %s", protocol->name);
		return REFUSED;
	}
	if (rejected)
		strbuf_printf(&sender->reason, "it rejected %" PRId64 " of the profiles", rejected);
	else
		strbuf_printf(&sender->reason, "it has a remark");
	add_quote(sender, strbuf_str(&remark));
	return rejected ? REJECTED : DELIVERED;
}

static enum outcome judge(struct sender *sender, struct http_answer answer)
{
	const struct protocol *protocol = sender->endpoint.protocol;
	long status = answer.status;
	if (status / 100 == 2)
		return judge_success(sender, answer);
	sender->reason.len = 0;
	if (!status) {
		endpoint_add_quote(&sender->endpoint, &sender->reason, answer.body);
		return answer.may_pass ? UNAVAILABLE : REFUSED;
	}
	SCOPED(strbuf_deinit) struct strbuf detail = {0};
	strbuf_printf(&sender->reason, "HTTP %ld", status);
	add_quote(sender, protocol->read_failure && protocol->read_failure(answer.body, &detail)
				  ? strbuf_str(&detail)
				  : answer.body);
	sender->retry_after = MIN(answer.retry_after, LONGEST_RETRY_AFTER);
	if (status == 429 || (status >= 502 && status <= 504))
		return UNAVAILABLE;
	return status == 400 || status == 413 || status == 422 ? REJECTED
	       : status >= 500				       ? SERVER_ERROR
							       : REFUSED;
}

/* Sends some of the rows from `first` on, and says how many. A request that is too large is halved. */
static enum outcome send_rows(struct sender *sender, const struct sums *sums, size_t first, size_t *count)
{
	SCOPED(strbuf_deinit) struct strbuf body = {0};
	for (*count = MIN(sums->rows.len - first, sender->most_rows);; *count /= 2) {
		size_t plain_bytes = body.len = 0;
		AUTO(error_destroy)
		struct error *err = request_encode(sums, first, *count, &body, &plain_bytes);
		if (err) {
			strbuf_add(&sender->reason, str_from(err->message));
			return REJECTED;
		}
		if (plain_bytes > MOST_PLAIN_BYTES && *count > 1)
			continue;
		struct http_answer answer = http_post(sender->http, strbuf_str(&body));
		if (answer.status == 413 && *count > 1)
			continue;
		if (answer.status == 413)
			*count = sums->rows.len -
				 first; /* a server that takes no single stack takes nothing */
		else if (*count < sums->rows.len - first)
			sender->most_rows = *count;
		return judge(sender, answer);
	}
}

enum outcome sender_send(struct sender *sender, const struct view *view, uint64_t *rows_sent)
{
	SCOPED(sums_deinit) struct sums sums;
	sums_init(&sums, view, &sender->endpoint);
	sender->reason.len = 0;
	sender->retry_after = 0;
	sender->most_rows = MOST_ROWS;
	enum outcome worst = DELIVERED;
	while (*rows_sent < sums.rows.len) {
		size_t count;
		enum outcome outcome = send_rows(sender, &sums, *rows_sent, &count);
		sender->failures = outcome > REJECTED ? sender->failures + 1 : 0;
		if (outcome > REJECTED)
			return outcome;
		worst = MAX(worst, outcome);
		*rows_sent += count;
	}
	return worst;
}

/* With jitter, or a fleet would come back all at once. */
int64_t sender_backoff(const struct sender *sender)
{
	uint8_t chance = 0;
	if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) < 0)
		chance = 0;
	int64_t wait = FIRST_BACKOFF_NS << MIN(MAX(sender->failures, 1) - 1, MOST_DOUBLINGS);
	return MAX(sender->retry_after * NS_PER_SECOND, wait / 2) + wait / 2 * chance / UINT8_MAX;
}
