#include "cli/push/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>

#include "cli/messages.h"

/* The news that a file was removed may come after it is missed. */
enum { GONE_NAMES_KEPT = 1000 };

static void set_rows(struct journal *journal, struct str name, uint64_t rows)
{
	uint32_t id = strset_add(&journal->names, name);
	vec_resize(&journal->rows_sent, journal->names.items.len, 0);
	journal->rows_sent.data[id] = rows;
}

/* A line that a crash cut short is passed over. */
static void read_lines(struct journal *journal)
{
	AUTO(input_destroy) struct input *input = NULL;
	error_destroy(input_open(journal->path, &input));
	for (struct str line; input && input_line(input, &line) && input_line_was_ended(input);
	     journal->lines++) {
		struct str word = str_split(&line, ' ');
		uint64_t rows = ALL_ROWS;
		if (str_equal(word, STR("dropped")))
			str_to_u64(line, &journal->dropped);
		else if (str_equal(word, STR("done")) || str_to_u64(word, &rows))
			set_rows(journal, line, rows);
	}
}

void journal_init(struct journal *journal, const char *folder, const char *server)
{
	*journal = (struct journal){
		.path = xasprintf("%s/.pushed-%016" PRIx64, folder, hash_bytes(str_from(server)))};
	/* The journal itself is replaced when it is trimmed. */
	AUTO(free) char *lock = xasprintf("%s.lock", journal->path);
	journal->lock = open(lock, O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
	if (flock(journal->lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
		say("waiting for another process that pushes %s to this server", folder);
		flock(journal->lock, LOCK_EX);
	}
	read_lines(journal);
}

void journal_deinit(struct journal *journal)
{
	if (journal->path)
		close_at_exit(&journal->lock);
	free(journal->path);
	strset_deinit(&journal->names);
	vec_deinit(&journal->rows_sent);
}

uint64_t journal_rows_sent(const struct journal *journal, const char *name)
{
	uint32_t id = strset_find(&journal->names, str_from(name));
	return id == NO_ID ? 0 : journal->rows_sent.data[id];
}

static void add_line(struct strbuf *text, const char *name, uint64_t rows)
{
	if (rows == ALL_ROWS)
		strbuf_printf(text, "done %s\n", name);
	else
		strbuf_printf(text, "%" PRIu64 " %s\n", rows, name);
}

static bool write_text(const char *path, int flags, struct str text)
{
	AUTO(close)
	int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | flags, 0666);
	return fd >= 0 && write(fd, text.ptr, text.len) == (ssize_t)text.len;
}

static void append(struct journal *journal, struct str line)
{
	journal->lines++;
	if (write_text(journal->path, O_APPEND, line) || journal->has_warned)
		return;
	say("warning: cannot write %s: %s; a later push will send these files again", journal->path,
	    strerror(errno));
	journal->has_warned = true;
}

void journal_note_sent(struct journal *journal, const char *name, uint64_t rows)
{
	if (journal_rows_sent(journal, name) == rows)
		return;
	set_rows(journal, str_from(name), rows);
	SCOPED(strbuf_deinit) struct strbuf line = {0};
	add_line(&line, name, rows);
	append(journal, strbuf_str(&line));
}

void journal_note_dropped(struct journal *journal)
{
	AUTO(free) char *line = xasprintf("dropped %" PRIu64 "\n", ++journal->dropped);
	append(journal, str_from(line));
}

void journal_trim(struct journal *journal, const struct folder *folder)
{
	if (journal->lines < 2 * (folder->files.len + GONE_NAMES_KEPT))
		return;
	SCOPED(strset_deinit) struct strset present = {0}, names = journal->names;
	AUTO_VEC u64_vec rows = journal->rows_sent;
	vec_foreach (file, &folder->files)
		strset_add(&present, str_from(file->name));
	journal->names = (struct strset){0};
	journal->rows_sent = (u64_vec){0};
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	strbuf_printf(&text, "dropped %" PRIu64 "\n", journal->dropped);
	for (size_t id = 0; id < names.items.len; id++) {
		struct str name = names.items.data[id];
		if (id + folder->files.len + GONE_NAMES_KEPT < names.items.len &&
		    strset_find(&present, name) == NO_ID)
			continue;
		set_rows(journal, name, rows.data[id]);
		add_line(&text, name.ptr, rows.data[id]);
	}
	journal->lines = journal->names.items.len + 1;
	AUTO(free) char *fresh = xasprintf("%s.new", journal->path);
	if (!write_text(fresh, O_TRUNC, strbuf_str(&text)) || rename(fresh, journal->path) < 0)
		unlink(fresh);
}
