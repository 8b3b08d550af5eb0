#include "capture/target/child.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* False if the recorder gave up instead. */
static bool receive_environment(int gate)
{
	size_t size;
	if (recv(gate, &size, sizeof size, MSG_WAITALL) != sizeof size)
		return false;
	static char *variables; /* they become part of the environment */
	variables = xcalloc(size + 1, 1);
	if (size && recv(gate, variables, size, MSG_WAITALL) != (ssize_t)size)
		return false;
	for (char *variable = variables; variable < variables + size; variable += strlen(variable) + 1)
		putenv(variable);
	return true;
}

/* A successful exec closes the gate; a failed one sends its errno through it. */
static _Noreturn void run_when_released(int gate, const char *const *arguments, const struct caller *caller,
					const sigset_t *mask)
{
	if (!receive_environment(gate))
		_exit(EXIT_FAILURE);
	const struct error *err = caller_become(caller);
	if (!err) {
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvp(arguments[0], (char *const *)arguments);
	}
	int errnum = err ? err->errnum : errno;
	send(gate, &errnum, sizeof errnum, MSG_NOSIGNAL);
	_exit(EXIT_FAILURE);
}

struct error *child_init(struct child *child, const char *const *arguments, const struct caller *caller,
			 const sigset_t *mask)
{
	*child = (struct child){.name = arguments[0]};
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno("cannot run %s", child->name);
	AUTO(close) int ours = ends[0], theirs = ends[1];
	pid_t pid = fork();
	if (pid < 0)
		return error_errno("cannot run %s", child->name);
	if (pid == 0) {
		close(ours);
		run_when_released(theirs, arguments, caller, mask);
	}
	signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to collect */
	child->pid = pid;
	child->gate = take_fd(&ours);
	return NULL;
}

void child_deinit(struct child *child)
{
	if (!child->pid)
		return;
	close_at_exit(&child->gate);
	waitpid(child->pid, NULL, 0);
}

struct error *child_release(struct child *child, struct str environment)
{
	AUTO(close) int gate = take_fd(&child->gate);
	int errnum;
	struct iovec parts[] = {{&environment.len, sizeof environment.len},
				{(char *)environment.ptr, environment.len}};
	if (sendmsg(gate, &(struct msghdr){.msg_iov = parts, .msg_iovlen = ARRAY_LEN(parts)}, MSG_NOSIGNAL) >
	    0) {
		if (recv(gate, &errnum, sizeof errnum, MSG_WAITALL) != sizeof errnum)
			return NULL;
		errno = errnum;
	}
	if (errno == ENOENT && !strchr(child->name, '/'))
		return error_new("cannot run %s: command not found; check PATH, or give its path, as in ./%s",
				 child->name, child->name);
	return error_errno("cannot run %s", child->name);
}

bool child_has_ended(struct child *child)
{
	if (child->pid && waitpid(child->pid, &child->wait_status, WNOHANG) != 0)
		child->pid = 0;
	return !child->pid;
}

int child_exit_status(const struct child *child)
{
	return WIFSIGNALED(child->wait_status) ? 128 + WTERMSIG(child->wait_status)
					       : WEXITSTATUS(child->wait_status);
}
