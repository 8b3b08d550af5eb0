#include "capture/calls/command_files.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/utsname.h>

#include "base/strbuf.h"
#include "binary/elf/image.h"
#include "binary/locate/files.h"

enum { MOST_WORDS = 64 };

static struct image *open_image(const char *path)
{
	int fd = -1;
	struct image *image = NULL;
	error_destroy(file_view_open(&own_files, path, &fd) ?: image_from_fd(fd, path, IMAGE_COPIED, &image));
	return image;
}

static bool add_path(const char *path, struct strset *paths)
{
	AUTO(free) char *real = realpath(path, NULL);
	AUTO(image_destroy) struct image *image = real ? open_image(real) : NULL;
	if (image && image->is_64)
		strset_add(paths, str_from(real));
	return image && image->is_64;
}

/* `folders` has colons between them. */
static void add_library(const char *name, struct str folders, struct str origin, struct strset *paths)
{
	if (strchr(name, '/'))
		add_path(name, paths);
	while (folders.len && !strchr(name, '/')) {
		struct str folder = str_split(&folders, ':');
		bool is_relative = str_strip_prefix(&folder, STR("$ORIGIN")) ||
				   str_strip_prefix(&folder, STR("${ORIGIN}"));
		AUTO(free)
		char *path = xasprintf("%.*s%.*s/%s", is_relative ? (int)origin.len : 0, origin.ptr,
				       STR_ARG(folder), name);
		if (add_path(path, paths))
			return;
	}
}

/* In the loader's order. What it finds by other means is probed once it is mapped. */
static void add_needed(const char *path, struct strset *paths)
{
	AUTO(image_destroy) struct image *image = open_image(path);
	if (!image)
		return;
	AUTO_VEC name_vec folders = {0};
	AUTO_VEC name_vec needed = {0};
	image_dynamic_strings(image, DT_RPATH, &folders);
	vec_push(&folders, secure_getenv("LD_LIBRARY_PATH") ?: "");
	image_dynamic_strings(image, DT_RUNPATH, &folders);
	image_dynamic_strings(image, DT_NEEDED, &needed);
	SCOPED(strbuf_deinit) struct strbuf search = {0};
	vec_foreach (folder, &folders)
		strbuf_printf(&search, "%s:", *folder);
	struct utsname host;
	uname(&host);
	strbuf_printf(
		&search,
		"/usr/local/lib:/usr/lib/%s-linux-gnu:/lib/%s-linux-gnu:/usr/lib64:/lib64:/usr/lib:/lib",
		host.machine, host.machine);
	vec_foreach (name, &needed)
		add_library(*name, strbuf_str(&search), path_folder(path), paths);
}

bool command_add_file(const char *path, struct strset *paths)
{
	size_t first = paths->items.len;
	bool found = add_path(path, paths);
	for (size_t i = first; i < paths->items.len; i++)
		add_needed(paths->items.data[i].ptr, paths);
	return found;
}

/* As execvp() finds it, or NULL. The caller frees it. */
static char *find_program(struct str word)
{
	bool has_folder = str_find_char(word, '/');
	for (struct str folders = has_folder ? STR(":") : str_from(getenv("PATH")); folders.len;) {
		struct str folder = str_split(&folders, ':');
		AUTO(free)
		char *path = xasprintf("%.*s%s%.*s", STR_ARG(folder), folder.len ? "/" : "", STR_ARG(word));
		struct stat status;
		if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
			return TAKE(path);
	}
	return NULL;
}

/* Appends what follows a script's "#!". */
static void read_interpreter(const char *path, struct strbuf *words)
{
	char bytes[PATH_MAX];
	AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t size = fd < 0 ? -1 : read(fd, bytes, sizeof bytes);
	struct str text = {bytes, size > 0 ? size : 0};
	if (str_strip_prefix(&text, STR("#!"))) {
		strbuf_add_char(words, ' ');
		strbuf_add(words, str_split(&text, '\n'));
	}
}

void command_list_files(const char *const *command, struct strset *paths)
{
	SCOPED(strbuf_deinit) struct strbuf words = {0};
	for (size_t i = 0; command[i] && i < MOST_WORDS; i++) {
		AUTO(free) char *whole = find_program(str_from(command[i]));
		if (!whole)
			strbuf_printf(&words, " %s", command[i]);
		else if (!command_add_file(whole, paths))
			read_interpreter(whole, &words);
	}
	vec_foreach (character, &words)
		if (strchr(";&|()'\"", *character))
			*character = ' ';
	struct str rest = strbuf_str(&words), word;
	for (size_t i = 0; i < MOST_WORDS && (word = str_next_word(&rest)).len; i++) {
		AUTO(free) char *program = find_program(word);
		if (program)
			command_add_file(program, paths);
	}
}
