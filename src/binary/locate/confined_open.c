#include "binary/locate/confined_open.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "base/strbuf.h"

enum { MOST_LINKS = 40 }; /* as in the kernel */

/* ".." goes back the way that the walk came, so a folder that is moved meanwhile cannot lead it outside. */
struct walk {
	VEC(int) folders; /* below the root */
	char *path;
	struct str rest; /* of `path` */
	unsigned links_left;
};

static void go_up_to(struct walk *walk, size_t depth)
{
	while (walk->folders.len > depth)
		close(vec_pop(&walk->folders));
}

static void walk_deinit(struct walk *walk)
{
	int errnum = errno;
	go_up_to(walk, 0);
	vec_deinit(&walk->folders);
	free(walk->path);
	errno = errnum;
}

/* Puts the link's text before the rest of the path. */
static bool follow(struct walk *walk, struct str target)
{
	errno = ELOOP;
	if (!walk->links_left--)
		return false;
	if (target.ptr[0] == '/')
		go_up_to(walk, 0);
	char *path = xasprintf("%.*s%s%.*s", STR_ARG(target), walk->rest.len ? "/" : "", STR_ARG(walk->rest));
	free(walk->path);
	walk->path = path;
	walk->rest = str_from(path);
	return true;
}

int confined_open(int root, const char *path, int flags, bool follows_links)
{
	SCOPED(walk_deinit)
	struct walk walk = {.rest = str_from(path), .links_left = follows_links ? MOST_LINKS : 0};
	while (walk.rest.len) {
		struct str part = str_split(&walk.rest, '/');
		if (str_equal(part, STR("..")) && walk.folders.len)
			go_up_to(&walk, walk.folders.len - 1);
		if (!part.len || str_equal(part, STR(".")) || str_equal(part, STR("..")))
			continue;
		AUTO(free) char *name = xstrndup(part.ptr, part.len);
		int folder = walk.folders.len ? vec_last(&walk.folders) : root;
		char target[PATH_MAX];
		ssize_t len = readlinkat(folder, name, target, sizeof target);
		if (len > 0 && !follow(&walk, (struct str){target, (size_t)len}))
			return -1;
		if (len > 0)
			continue;
		int fd = openat(folder, name,
				(walk.rest.len ? O_PATH | O_DIRECTORY : flags) | O_NOFOLLOW | O_CLOEXEC);
		if (fd < 0 || !walk.rest.len)
			return fd;
		vec_push(&walk.folders, fd);
	}
	errno = EISDIR;
	return -1;
}
