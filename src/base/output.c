#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/overwrite.h"
#include "base/str.h"

#define STREAM_FLAGS (O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC)

/* Links count as streams only under these names, where nobody else can plant one. */
static bool names_a_descriptor(const char *path)
{
	struct str rest = str_from(path);
	uint64_t number;
	if (str_strip_prefix(&rest, STR("/dev/fd/")) || str_strip_prefix(&rest, STR("/proc/self/fd/")))
		return str_to_u64(rest, &number);
	return str_equal(rest, STR("/dev/stdout")) || str_equal(rest, STR("/dev/stderr"));
}

/* Opens the device or pipe that was seen at `path`, and nothing that has taken its place since. */
static int open_stream(const char *path, const struct stat *seen)
{
	AUTO(close) int fd = open(path, STREAM_FLAGS | O_NOFOLLOW);
	struct stat opened;
	if (fd < 0 || fstat(fd, &opened) < 0)
		return -1;
	errno = ESTALE;
	return is_same_inode(seen, &opened) && !S_ISREG(opened.st_mode) ? take_fd(&fd) : -1;
}

/* The new file is open to nobody whom the old one kept out. */
static void inherit_access(int fd, const struct stat *replaced)
{
	bool has_same_group = fchown(fd, (uid_t)-1, replaced->st_gid) == 0;
	mode_t mode = replaced->st_mode & ACCESSPERMS, group_as_others = (mode & S_IRWXO) << 3;
	fchmod(fd, has_same_group ? mode : mode & (~S_IRWXG | group_as_others));
}

/* `replaced` is NULL if no file is there yet. */
static int create_temporary(struct output *output, const struct stat *replaced)
{
	uint32_t salt = 0;
	if (getrandom(&salt, sizeof salt, 0) < 0)
		return -1;
	/* A long name gives up its end, to leave room for the suffix. */
	struct str stem = str_from(output->path);
	size_t wanted = str_basename(stem).len + strlen(".01234567.tmp");
	stem.len -= wanted > NAME_MAX ? wanted - NAME_MAX : 0;
	AUTO(free) char *name = xasprintf("%.*s.%08x.tmp", STR_ARG(stem), salt);
	int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      replaced || output->is_private ? 0600 : 0666);
	if (fd < 0)
		return -1;
	output->temporary = TAKE(name);
	if (replaced && !output->is_private)
		inherit_access(fd, replaced);
	return fd;
}

static int open_destination(struct output *output)
{
	if (names_a_descriptor(output->path))
		return open(output->path, STREAM_FLAGS);
	struct stat seen;
	if (lstat(output->path, &seen) < 0 || S_ISLNK(seen.st_mode))
		return create_temporary(output, NULL);
	return S_ISREG(seen.st_mode) ? create_temporary(output, &seen) : open_stream(output->path, &seen);
}

static struct error *open_output(struct output *output, const char *path, bool is_private)
{
	*output = (struct output){.is_private = is_private};
	struct stat target;
	if (!path || strcmp(path, "-") == 0) {
		output->file = stdout;
		overwrite_announce(fstat(STDOUT_FILENO, &target) == 0 ? &target : NULL, "standard output");
		return NULL;
	}
	output->path = xstrdup(path);
	overwrite_announce(stat(path, &target) == 0 ? &target : NULL, output->path);
	AUTO(close) int fd = open_destination(output);
	if (fd < 0 || !(output->file = fdopen(fd, "w")))
		return error_errno("cannot write %s", path);
	take_fd(&fd);
	return NULL;
}

struct error *output_init(struct output *output, const char *path)
{
	return open_output(output, path, false);
}

struct error *output_init_private(struct output *output, const char *path)
{
	return open_output(output, path, true);
}

void output_allow_replacing_input(const struct output *output)
{
	if (output->temporary)
		overwrite_announce(NULL, NULL);
}

void output_deinit(struct output *output)
{
	overwrite_announce(NULL, NULL);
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
	TRY(overwrite_verdict());
	if (fflush(output->file) != 0 || ferror(output->file))
		return error_errno("cannot write %s", name);
	if (!output->temporary)
		return NULL;
	if (fclose(TAKE(output->file)) != 0 || rename(output->temporary, name) < 0)
		return error_errno("cannot write %s", name);
	free(TAKE(output->temporary));
	return NULL;
}
