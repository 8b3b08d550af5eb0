#include "capture/heap/library.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/table.h"

extern const char heap_library[], heap_library_end[];

static struct error *open_own_folder(const char *path, int *result)
{
	if (mkdir(path, 0755) < 0 && errno != EEXIST)
		return error_errno("cannot make %s", path);
	AUTO(close) int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;
	struct statvfs file_system;
	if (fd < 0 || fstat(fd, &status) < 0 || fstatvfs(fd, &file_system) < 0)
		return error_errno("cannot open %s", path);
	if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
		return error_new("others can write to %s", path);
	if (file_system.f_flag & ST_NOEXEC)
		return error_new("no code may run from %s", path);
	fchmod(fd, 0755); /* whatever the umask, as the command may run as another user */
	*result = take_fd(&fd);
	return NULL;
}

/* A recording that is running may have the file mapped, so one that is there is not written to. */
static struct error *write_library(const char *folder, const char *name, struct str bytes)
{
	AUTO(close) int folder_fd = -1;
	TRY(open_own_folder(folder, &folder_fd));
	struct stat status;
	if (fstatat(folder_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	    (size_t)status.st_size == bytes.len)
		return NULL;
	AUTO(free) char *temporary = xasprintf("%s.%d", name, getpid());
	AUTO(close) int fd = openat(folder_fd, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	if (fd >= 0 && fchmod(fd, 0644) == 0 && write(fd, bytes.ptr, bytes.len) == (ssize_t)bytes.len &&
	    renameat(folder_fd, temporary, folder_fd, name) == 0)
		return NULL;
	struct error *err = error_errno("cannot write to %s", folder);
	unlinkat(folder_fd, temporary, 0);
	return err;
}

static void add_variable(struct strbuf *environment, const char *folder, const char *name)
{
	struct str others = str_from(getenv("LD_PRELOAD"));
	strbuf_printf(environment, "LD_PRELOAD=%s/%s%s%s", folder, name, others.len ? ":" : "", others.ptr);
	strbuf_add_char(environment, '\0');
	/* AddressSanitizer would refuse to start behind another library. */
	strbuf_printf(environment, "ASAN_OPTIONS=verify_asan_link_order=0:%s",
		      str_from(getenv("ASAN_OPTIONS")).ptr);
	strbuf_add_char(environment, '\0');
}

struct error *heap_library_install(struct strbuf *environment)
{
	struct str bytes = str_between(heap_library, heap_library_end);
	AUTO(free) char *name = xasprintf(HEAP_LIBRARY_PREFIX "%016" PRIx64 ".so", hash_bytes(bytes));
	const char *const places[] = {"/tmp", "/var/tmp", "/dev/shm", getenv("TMPDIR")};
	AUTO(error_destroy) struct error *first = NULL;
	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		/* The loader splits LD_PRELOAD at these. */
		if (!places[i] || places[i][0] != '/' || strpbrk(places[i], ": "))
			continue;
		AUTO(free) char *folder = xasprintf("%s/cairn-heap-%u", places[i], geteuid());
		AUTO(error_destroy) struct error *err = write_library(folder, name, bytes);
		if (!err) {
			add_variable(environment, folder, name);
			return NULL;
		}
		first = first ? first : TAKE(err);
	}
	return error_new("--heap has no place for its library: %s; set TMPDIR to a folder where code may run",
			 first->message);
}
