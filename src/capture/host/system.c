#include "capture/host/system.h"

#include <dirent.h>
#include <fcntl.h>

#include "base/clock.h"
#include "base/privilege.h"

bool read_text(struct strbuf *text, const char *format, ...)
{
	text->len = 0;
	va_list args;
	va_start(args, format);
	strbuf_vprintf(text, format, args);
	va_end(args);
	WITH_PRIVILEGE(TO_INSPECT_PROCESSES);
	AUTO(close) int fd = open(strbuf_cstr(text), O_RDONLY | O_CLOEXEC);
	text->len = 0;
	while (fd >= 0) {
		vec_reserve(text, 4096);
		ssize_t count = read(fd, text->data + text->len, text->cap - text->len);
		if (count <= 0)
			return count == 0;
		text->len += (size_t)count;
	}
	return false;
}

int64_t read_number(const char *path, int64_t otherwise)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	int64_t value;
	return read_text(&text, "%s", path) && str_to_i64(str_trim(strbuf_str(&text)), &value) ? value
											       : otherwise;
}

struct str text_field(struct str text, struct str key)
{
	while (text.len) {
		struct str line = str_split(&text, '\n');
		if (str_strip_prefix(&line, key))
			return str_trim(line);
	}
	return STR("");
}

int64_t time_namespace_offset(void)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	read_text(&text, "/proc/self/timens_offsets");
	struct str offset = text_field(strbuf_str(&text), STR("monotonic"));
	int64_t seconds, nanoseconds;
	if (!str_to_i64(str_next_word(&offset), &seconds) ||
	    !str_to_i64(str_next_word(&offset), &nanoseconds))
		return 0;
	return seconds * NS_PER_SECOND + nanoseconds;
}

static void list_numbered(const char *path, id_vec *ids)
{
	ids->len = 0;
	DIR *folder = opendir(path);
	if (!folder)
		return;
	uint64_t id;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (str_to_u64(str_from(entry->d_name), &id))
			vec_push(ids, (uint32_t)id);
	closedir(folder);
}

void list_processes(id_vec *ids)
{
	list_numbered("/proc", ids);
}

void list_threads(int32_t pid, id_vec *ids)
{
	AUTO(free) char *path = xasprintf("/proc/%d/task", pid);
	list_numbered(path, ids);
}
