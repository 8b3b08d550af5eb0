#include "cli/recording/destination.h"

#include <fcntl.h>

#include "base/overwrite.h"
#include "base/table.h"
#include "formats/format.h"

extern const struct format cairn_format;

static bool is_place_for_file(const char *path)
{
	struct stat status;
	return strcmp(path, "-") != 0 &&
	       (stat(path, &status) < 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

/*
 * The file may not exist yet, and a lock file would stay behind after a kill. So the lock is on one byte of
 * the folder, chosen by the file's name. A folder takes only shared locks: each recorder sets its own, and
 * then looks for another's. Where the file system has no locks, there is no claim.
 */
struct error *destination_claim(const char *path, int *fd)
{
	AUTO(free) char *folder = xasprintf("%.*s", STR_ARG(path_folder(path)));
	*fd = is_place_for_file(path) ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	struct flock own = {.l_type = F_RDLCK,
			    .l_start = (off_t)(hash_bytes(str_basename(str_from(path))) >> 2),
			    .l_len = 1};
	struct flock other = own;
	other.l_type = F_WRLCK;
	if (*fd < 0 || fcntl(*fd, F_OFD_SETLK, &own) < 0 || fcntl(*fd, F_OFD_GETLK, &other) < 0 ||
	    other.l_type == F_UNLCK)
		return NULL;
	return error_new("another 'cairn record' is writing %s; name another file with -o", path);
}

static bool holds_profile(const char *path)
{
	AUTO(input_destroy) struct input *input = NULL;
	error_destroy(input_open(path, &input));
	return input && cairn_format.sniff(str_head(input_peek(input, SNIFF_BYTES), SNIFF_BYTES)) != FIT_NONE;
}

struct error *destination_spare_command(const char *path, const char *const *command)
{
	struct stat output, named;
	if (strcmp(path, "-") == 0 || stat(path, &output) < 0 || !S_ISREG(output.st_mode) || !output.st_size)
		return NULL;
	for (; *command; command++)
		if (stat(*command, &named) == 0 && is_same_inode(&named, &output) && !holds_profile(path))
			return error_usage("%s is part of the command, so it is left as it is; name another "
					   "output with -o",
					   path);
	return NULL;
}

bool destination_is_stdout(const char *path)
{
	struct stat output, ours;
	return strcmp(path, "-") == 0 || (stat(path, &output) == 0 && fstat(STDOUT_FILENO, &ours) == 0 &&
					  is_same_inode(&output, &ours) && !S_ISCHR(output.st_mode));
}
