#include "base/overwrite.h"

static struct {
	struct stat file;
	const char *name; /* NULL if there is none */
	bool was_read;	  /* atomic */
} doomed;

void overwrite_announce(const struct stat *file, const char *name)
{
	doomed.name = file && S_ISREG(file->st_mode) ? name : NULL;
	doomed.was_read = false;
	if (file)
		doomed.file = *file;
}

struct error *overwrite_check(const struct stat *input)
{
	if (!doomed.name || !is_same_inode(input, &doomed.file))
		return NULL;
	__atomic_store_n(&doomed.was_read, true, __ATOMIC_RELAXED);
	return overwrite_verdict();
}

struct error *overwrite_check_path(const char *path)
{
	struct stat status;
	return doomed.name && path && stat(path, &status) == 0 ? overwrite_check(&status) : NULL;
}

struct error *overwrite_verdict(void)
{
	if (!__atomic_load_n(&doomed.was_read, __ATOMIC_RELAXED))
		return NULL;
	return error_usage("%s is one of the inputs, so it is left as it is; name another output with -o",
			   doomed.name);
}
