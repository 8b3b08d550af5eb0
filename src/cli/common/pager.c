#include "cli/common/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

/* Only a command with shell syntax gets a shell, so that a pager which is not installed is noticed. */
static bool spawn(const char *command, int input, pid_t *pid)
{
	SCOPED(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	const char *const alone[] = {command, NULL}, *const in_shell[] = {"/bin/sh", "-c", command, NULL};
	const char *const *words = strpbrk(command, " \t|&;<>()$`\\\"'*?~=") ? in_shell : alone;
	setenv("LESS", "FRX", false); /* keep colours, and leave the text on the screen */
	return posix_spawnp(pid, words[0], &actions, NULL, (char *const *)words, environ) == 0;
}

static void start(struct pager *pager)
{
	int ends[2];
	pager->fd = STDOUT_FILENO;
	if (pipe2(ends, O_CLOEXEC) < 0)
		return;
	AUTO(close) int theirs = ends[0], ours = ends[1];
	if (!spawn(pager->command, theirs, &pager->pid)) {
		pager->pid = 0;
		return;
	}
	pager->fd = take_fd(&ours);
	/* Ctrl-C is the pager's now, and leaving it early is no failure. */
	signal(SIGINT, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
}

static bool pass_on(int fd, struct str text)
{
	while (text.len) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, text.ptr, text.len));
		if (written < 0)
			return errno == EPIPE;
		text = str_skip(text, (size_t)written);
	}
	return true;
}

static ssize_t take_text(void *cookie, const char *bytes, size_t size)
{
	struct pager *pager = cookie;
	struct str text = {bytes, size};
	if (pager->fd < 0) {
		strbuf_add(&pager->held, text);
		for (size_t i = 0; i < size && pager->rows_left; i++)
			pager->rows_left -= bytes[i] == '\n';
		if (pager->rows_left)
			return (ssize_t)size;
		start(pager);
		text = strbuf_str(&pager->held);
	}
	return pass_on(pager->fd, text) ? (ssize_t)size : 0;
}

void pager_init(struct pager *pager, struct output *output, bool is_wanted)
{
	*pager = (struct pager){.command = getenv("CAIRN_PAGER") ?: getenv("PAGER") ?: "less", .fd = -1};
	struct winsize size;
	if (!is_wanted || output->file != stdout || !*pager->command ||
	    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0)
		return;
	enum { USUAL_ROWS = 24 };
	pager->rows_left = size.ws_row ?: USUAL_ROWS;
	pager->output = output;
	output->file = fopencookie(pager, "w", (cookie_io_functions_t){.write = take_text});
	if (!output->file)
		alloc_failed();
}

void pager_deinit(struct pager *pager)
{
	if (!pager->output)
		return;
	fclose(pager->output->file);
	pager->output->file = stdout;
	if (pager->fd < 0)
		fwrite(strbuf_str(&pager->held).ptr, 1, pager->held.len, stdout);
	strbuf_deinit(&pager->held);
	if (pager->pid) {
		close(pager->fd);
		TEMP_FAILURE_RETRY(waitpid(pager->pid, NULL, 0));
	}
}

int shown_on(FILE *file)
{
	return fileno(file) < 0 ? STDOUT_FILENO : fileno(file);
}
