#include "binary/jit/jit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/strbuf.h"
#include "binary/jit/jit_code.h"
#include "binary/locate/files.h"
#include "binary/names/warnings.h"
#include "profile/profile.h"

/* Code is filed under each block of addresses that it touches. */
enum { BLOCK_BITS = 12, LARGEST_CODE = 16 << 20, MOST_LINKS = 1 << 24, READ_BYTES = 1 << 20 };
enum { TAIL_BYTES = 256, START_TIME_FIELD = 22 };

#define FILE_CLOCK_LAG_NS (20 * NS_PER_MS) /* files are stamped with the time of the last tick */

struct growing_file {
	char *path;
	int fd;
	bool is_dump, is_given_up;
	uint64_t offset;
	uint64_t tail_hash; /* of the bytes just before `offset` */
	struct strbuf unread;
	struct jitdump_reader dump;
};

struct block_link {
	uint32_t code, older;
};

struct jit_symbols {
	const char *sysroot;
	struct file_view view;
	bool knows_owner;
	int32_t pid;	       /* as the process itself knows it */
	int64_t process_start; /* 0 if it is unknown */
	VEC(struct growing_file) files;
	struct jit_codes codes;
	size_t filed;
	struct map newest_links; /* by block */
	VEC(struct block_link) links;
	struct strset warnings;
};

static void add_file(struct jit_symbols *jit, struct str path, bool is_dump)
{
	AUTO(free) char *whole = xasprintf("%s%.*s", jit->sysroot, STR_ARG(path));
	vec_foreach (file, &jit->files)
		if (strcmp(file->path, whole) == 0)
			return;
	vec_push(&jit->files, (struct growing_file){.path = TAKE(whole), .fd = -1, .is_dump = is_dump});
}

/* By the clock that files are stamped with. */
static int64_t read_process_start(int32_t pid)
{
	AUTO(free) char *path = xasprintf("/proc/%d/stat", pid);
	AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[1024];
	ssize_t size = read(fd, text, sizeof text);
	const char *name_end = size > 0 ? memrchr(text, ')', (size_t)size) : NULL;
	struct str fields = name_end ? str_between(name_end + 1, text + size) : STR("");
	for (int field = 3; field < START_TIME_FIELD; field++)
		str_next_word(&fields);
	uint64_t ticks;
	if (!str_to_u64(str_next_word(&fields), &ticks))
		return 0;
	int64_t boot = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);
	return boot + (int64_t)ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

struct jit_symbols *jit_symbols_create(const struct search_paths *paths, int32_t pid, bool live)
{
	struct jit_symbols *jit = xcalloc(1, sizeof *jit);
	jit->sysroot = paths && paths->sysroot ? paths->sysroot : "";
	jit->knows_owner = live && file_view_of_process(&jit->view, pid);
	jit->process_start = live ? read_process_start(pid) : 0;
	jit->pid = jit->knows_owner ? jit->view.inner_pid : pid;
	return jit;
}

void jit_symbols_destroy(struct jit_symbols *jit)
{
	if (!jit)
		return;
	vec_foreach (file, &jit->files) {
		close_at_exit(&file->fd);
		free(file->path);
		strbuf_deinit(&file->unread);
		jitdump_reader_deinit(&file->dump);
	}
	vec_deinit(&jit->files);
	file_view_deinit(&jit->view);
	jit_codes_deinit(&jit->codes);
	map_deinit(&jit->newest_links);
	vec_deinit(&jit->links);
	strset_deinit(&jit->warnings);
	free(jit);
}

/* Anyone can leave a file or a link in /tmp. It is followed only with the rights of the process, or where
 * those are unknown, of whoever left it. */
static struct error *open_file(struct jit_symbols *jit, struct growing_file *file)
{
	struct stat status;
	if (!jit->knows_owner && lstat(file->path, &status) < 0)
		return error_errno("%s", file->path);
	if (!jit->knows_owner)
		file_view_act_as_owner(&jit->view, &status);
	TRY(file_view_open(&jit->view, file->path, &file->fd));
	if (jit->knows_owner && fstat(file->fd, &status) == 0 && status.st_uid != jit->view.uid &&
	    status.st_uid != 0)
		return error_new("%s belongs to another user than the process, so it is not used",
				 file->path);
	return NULL;
}

/* Maps stay behind, and pids come round again: in a container, at each start. */
static bool is_left_over(const struct jit_symbols *jit, const struct stat *file)
{
	cost_t written = (cost_t)file->st_mtim.tv_sec * NS_PER_SECOND + file->st_mtim.tv_nsec;
	return jit->process_start && written < jit->process_start - FILE_CLOCK_LAG_NS;
}

static uint64_t hash_tail(const struct growing_file *file)
{
	char tail[TAIL_BYTES];
	size_t wanted = MIN(file->offset, sizeof tail);
	ssize_t size = pread(file->fd, tail, wanted, (off_t)(file->offset - wanted));
	return hash_bytes((struct str){tail, (size_t)MAX(size, 0)});
}

static struct error *read_news(struct jit_symbols *jit, struct growing_file *file)
{
	struct stat status;
	if (file->fd < 0)
		TRY(open_file(jit, file));
	file->dump.fd = file->fd;
	if (fstat(file->fd, &status) < 0)
		return error_errno("%s", file->path);
	if ((uint64_t)status.st_size > MAX_WHOLE_BYTES)
		return error_new("%s is too large, so the rest of it is not read", file->path);
	if (!file->is_dump && !file->offset && is_left_over(jit, &status)) {
		close(take_fd(&file->fd));
		return NULL;
	}
	if (!file->is_dump && hash_tail(file) != file->tail_hash)
		file->offset = file->unread.len = 0; /* written anew, as each jcmd Compiler.perfmap does */
	while (file->offset < (uint64_t)status.st_size) {
		vec_reserve(&file->unread, READ_BYTES);
		ssize_t size = pread(file->fd, file->unread.data + file->unread.len, READ_BYTES,
				     (off_t)file->offset);
		if (size <= 0)
			return size ? error_errno("%s", file->path) : NULL;
		file->offset += (size_t)size;
		struct str unread = {file->unread.data, file->unread.len + (size_t)size};
		if (file->is_dump)
			TRY(error_wrap(jitdump_read(&file->dump, &jit->codes, &unread), "%s", file->path));
		else
			perf_map_read(&jit->codes, &unread);
		if (unread.len > (file->is_dump ? MAX_LINE_BYTES : 2 * MAX_NAME_BYTES))
			return error_new("%s: an entry is too long, so the rest is not read", file->path);
		memmove(file->unread.data, unread.ptr, unread.len);
		file->unread.len = unread.len;
		file->tail_hash = hash_tail(file);
	}
	return NULL;
}

static void refresh_file(struct jit_symbols *jit, struct growing_file *file)
{
	struct error *err = file->is_given_up ? NULL : read_news(jit, file);
	if (err && err->errnum == ENOENT) {
		error_destroy(err);
	} else if (err) {
		file->is_given_up = true;
		warnings_add(&jit->warnings, err);
	}
}

void jit_symbols_add_map(struct jit_symbols *jit)
{
	AUTO(free) char *path = xasprintf("/tmp/perf-%d.map", jit->pid);
	add_file(jit, str_from(path), false);
}

void jit_symbols_add_dump(struct jit_symbols *jit, struct str path)
{
	add_file(jit, path, true);
}

static void file_code(struct jit_symbols *jit, uint32_t id)
{
	const struct jit_code *code = &jit->codes.list.data[id];
	uint64_t last = code->start + MIN(code->size, LARGEST_CODE) - 1;
	for (uint64_t block = code->start >> BLOCK_BITS;
	     code->size && block <= last >> BLOCK_BITS && jit->links.len < MOST_LINKS; block++) {
		uint32_t *newest = map_slot(&jit->newest_links, block);
		*newest = (uint32_t)vec_push(&jit->links, (struct block_link){id, *newest});
	}
}

bool jit_symbols_refresh(struct jit_symbols *jit)
{
	vec_foreach (file, &jit->files)
		refresh_file(jit, file);
	bool has_news = jit->filed < jit->codes.list.len;
	for (; jit->filed < jit->codes.list.len; jit->filed++)
		file_code(jit, (uint32_t)jit->filed);
	return has_news;
}

/* The latest code that was there by `time`. Failing that the first to come after, since a runtime may
 * announce code that has already run, and a recording may have used another clock. */
static bool is_likelier(const struct jit_code *older, const struct jit_code *newer, int64_t time)
{
	return newer->time > time ? older->time <= newer->time
				  : older->time > newer->time && older->time <= time;
}

static const struct jit_code *find_code(const struct jit_symbols *jit, uint64_t address, int64_t time)
{
	const struct jit_code *best = NULL;
	time = time == NO_TIME ? INT64_MAX : time;
	for (uint32_t link = map_get(&jit->newest_links, address >> BLOCK_BITS); link != NO_ID;
	     link = jit->links.data[link].older) {
		const struct jit_code *code = &jit->codes.list.data[jit->links.data[link].code];
		if (address - code->start < code->size && (!best || is_likelier(code, best, time)))
			best = code;
	}
	return best;
}

bool jit_symbols_contents(const struct jit_symbols *jit, uint64_t address, int64_t time,
			  struct jit_contents *contents)
{
	const struct jit_code *code = find_code(jit, address, time);
	if (code)
		*contents = (struct jit_contents){(uint32_t)(code - jit->codes.list.data), code->start,
						  code->bytes, code->eh_frame};
	return code && code->bytes.size;
}

size_t jit_extent_read(struct jit_extent extent, char *bytes)
{
	ssize_t size = extent.size ? pread(extent.fd, bytes, extent.size, (off_t)extent.offset) : 0;
	return (size_t)MAX(size, 0);
}

const struct symbol_frame *jit_symbols_lookup(struct jit_symbols *jit, uint64_t address, int64_t time)
{
	const struct jit_code *best = find_code(jit, address, time);
	if (!best)
		return NULL;
	size_t after = PARTITION_POINT(i, best->line_count, best->lines[i].offset <= address - best->start);
	return after ? &best->lines[after - 1].frame : best->frame;
}

const struct strset *jit_symbols_warnings(const struct jit_symbols *jit)
{
	return &jit->warnings;
}
