#include "formats/ctf/decode/backlog.h"

#include <errno.h>
#include <poll.h>

static void drop_first(struct backlog *backlog)
{
	struct strbuf *chunks = backlog->chunks.data, *chunk = &chunks[backlog->first++];
	backlog->bytes_passed += chunk->len;
	backlog->waiting -= chunk->len;
	strbuf_deinit(chunk);
	if (backlog->first * 2 < backlog->chunks.len)
		return;
	backlog->chunks.len -= backlog->first;
	memmove(chunks, chunks + backlog->first, backlog->chunks.len * sizeof *chunks);
	backlog->first = 0;
}

static bool send_down_to(struct backlog *backlog, size_t limit)
{
	while (backlog->first < backlog->chunks.len) {
		struct str rest = str_skip(strbuf_str(&backlog->chunks.data[backlog->first]),
					   *backlog->bytes_sent - backlog->bytes_passed);
		ssize_t sent = rest.len ? write(backlog->pipe, rest.ptr, rest.len) : 0;
		if (sent > 0)
			*backlog->bytes_sent += (size_t)sent;
		else if (sent == 0)
			drop_first(backlog);
		else if (errno != EAGAIN)
			return false;
		else if (backlog->waiting <= limit)
			return true;
		else
			poll(&(struct pollfd){backlog->pipe, POLLOUT, 0}, 1, -1);
	}
	return true;
}

bool backlog_add(struct backlog *backlog, struct strbuf *chunk)
{
	vec_push(&backlog->chunks, *chunk);
	backlog->waiting += chunk->len;
	*chunk = (struct strbuf){0};
	return send_down_to(backlog, backlog->limit);
}

bool backlog_drain(struct backlog *backlog)
{
	return send_down_to(backlog, 0);
}
