#include "base/output.h"

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/str.h"

/* Whether `path` names a stream and not a place for a file. Links count only under /dev and /proc, where
 * nobody else can plant one. */
static bool is_stream(const char *path)
{
	struct stat status;
	if (lstat(path, &status) < 0)
		return false;
	if (S_ISLNK(status.st_mode))
		return strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
		       strncmp(path, "/proc/self/fd/", 14) == 0;
	return !S_ISREG(status.st_mode);
}

static int create_temporary(struct output *output)
{
	uint32_t salt = 0;
	if (getrandom(&salt, sizeof salt, 0) < 0)
		return -1;
	/* A long name gives up its end, to leave room for the suffix. */
	struct str stem = str_from(output->path);
	size_t wanted = str_basename(stem).len + strlen(".01234567.tmp");
	stem.len -= wanted > NAME_MAX ? wanted - NAME_MAX : 0;
	AUTO(free) char *name = xasprintf("%.*s.%08x.tmp", STR_ARG(stem), salt);
	int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return -1;
	output->temporary = TAKE(name);
	struct stat replaced;
	if (lstat(output->path, &replaced) == 0 && S_ISREG(replaced.st_mode))
		fchmod(fd, replaced.st_mode & ACCESSPERMS);
	return fd;
}

struct error *output_init(struct output *output, const char *path)
{
	*output = (struct output){0};
	if (!path || strcmp(path, "-") == 0) {
		output->file = stdout;
		return NULL;
	}
	output->path = xstrdup(path);
	AUTO(close)
	int fd = is_stream(path) ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : create_temporary(output);
	if (fd < 0 || !(output->file = fdopen(fd, "w")))
		return error_errno("cannot write %s", path);
	take_fd(&fd);
	return NULL;
}

void output_deinit(struct output *output)
{
	if (output->file && output->path)
		fclose(output->file);
	if (output->temporary)
		unlink(output->temporary);
	free(output->temporary);
	free(output->path);
	*output = (struct output){0};
}

struct error *output_commit(struct output *output)
{
	const char *name = output->path ? output->path : "standard output";
	if (fflush(output->file) != 0 || ferror(output->file))
		return error_errno("cannot write %s", name);
	if (!output->temporary)
		return NULL;
	if (fclose(TAKE(output->file)) != 0 || rename(output->temporary, name) < 0)
		return error_errno("cannot write %s", name);
	free(TAKE(output->temporary));
	return NULL;
}
