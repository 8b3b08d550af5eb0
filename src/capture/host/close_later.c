#include "capture/host/close_later.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static int ascending(const void *left, const void *right, void *context)
{
	(void)context;
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Before Linux 5.9 it cannot shed the other files, such as a pipe that somebody reads to its end, and gives
 * up. */
static _Noreturn void hold(const id_vec *fds, int gate)
{
	prctl(PR_SET_NAME, "cairn-closing");
	uint32_t next = 0;
	vec_foreach (fd, fds) {
		if (*fd > next)
			syscall(SYS_close_range, next, *fd - 1, 0);
		next = *fd + 1;
	}
	char byte;
	if (syscall(SYS_close_range, next, UINT32_MAX, 0) == 0 && chdir("/") == 0)
		(void)!read(gate, &byte, sizeof byte);
	_exit(EXIT_SUCCESS);
}

int close_later(id_vec *fds)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	vec_push(fds, (uint32_t)ends[0]);
	vec_sort(fds, ascending, NULL);
	pid_t child = fork();
	if (child == 0 && fork() == 0)
		hold(fds, ends[0]);
	if (child == 0)
		_exit(EXIT_SUCCESS);
	if (child > 0)
		waitpid(child, NULL, 0);
	close(ends[0]);
	return ends[1];
}
