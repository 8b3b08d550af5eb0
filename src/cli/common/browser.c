#include "cli/common/browser.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>

#include "base/arena.h"
#include "base/output.h"
#include "cli/messages.h"

#define PAGE_SUFFIX ".html"

/* The variable's value, or `otherwise` if it is unset or empty. */
static const char *environment(const char *name, const char *otherwise)
{
	const char *value = getenv(name);
	return value && *value ? value : otherwise;
}

/* The browser gets a session of its own and none of our streams, so that it outlives the terminal and
 * holds no pipe open. Gives an errno, or 0. */
static int spawn_detached(const char *const *words)
{
	SCOPED(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	SCOPED(posix_spawnattr_destroy) posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	sigset_t none;
	sigemptyset(&none);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
	return posix_spawnp(NULL, words[0], &actions, &attributes, (char *const *)words, environ);
}

/* No shell reads the command. The path stands in for %s, or else comes last. Gives an errno, or 0. */
static int spawn_command(struct str command, const char *path)
{
	SCOPED(arena_deinit) struct arena texts = {0};
	AUTO_VEC name_vec words = {0};
	bool has_path = false;
	for (struct str word; (word = str_next_word(&command)).len;) {
		const char *mark = str_find(word, STR("%s"));
		AUTO(free)
		char *filled = mark ? xasprintf("%.*s%s%.*s", STR_ARG(str_between(word.ptr, mark)), path,
						STR_ARG(str_between(mark + 2, str_end(word))))
				    : NULL;
		vec_push(&words, arena_copy(&texts, filled ? str_from(filled) : word));
		has_path |= mark != NULL;
	}
	if (!words.len)
		return ENOENT;
	if (!has_path)
		vec_push(&words, path);
	vec_push(&words, NULL);
	return spawn_detached(words.data);
}

static void open_in_browser(const char *path)
{
	if (!environment("DISPLAY", NULL) && !environment("WAYLAND_DISPLAY", NULL)) {
		say("there is no display; open that file in a browser");
		return;
	}
	/* One program, whose name may hold spaces, or else commands to try in turn. */
	const char *program = environment("BROWSER", "xdg-open");
	int errnum = spawn_detached((const char *[]){program, path, NULL});
	for (struct str rest = str_from(program); errnum && rest.len;)
		errnum = spawn_command(str_split(&rest, ':'), path);
	if (errnum)
		say("cannot start %s: %s; open that file in a browser, or set BROWSER", program,
		    strerror(errnum));
}

static struct error *write_page(const struct view *view, const struct html_options *options, const char *path)
{
	SCOPED(output_deinit) struct output output;
	TRY(output_init(&output, path));
	html_write(view, options, output.file);
	return output_commit(&output);
}

struct error *browser_show_view(const struct view *view, const struct html_options *options,
				FILE *path_stream)
{
	const char *folder = environment("TMPDIR", P_tmpdir);
	AUTO(free) char *path = xasprintf("%s/cairn-XXXXXX" PAGE_SUFFIX, folder);
	AUTO(close) int reserved = mkostemps(path, strlen(PAGE_SUFFIX), O_CLOEXEC);
	if (reserved < 0)
		return error_errno("cannot write a file in %s", folder);
	struct error *err = write_page(view, options, path);
	if (err) {
		unlink(path);
		return err;
	}
	fprintf(path_stream, "%s\n", path);
	fflush(path_stream);
	open_in_browser(path);
	return NULL;
}

struct error *browser_show_file(const char *path)
{
	const struct profile_options everything = {0};
	SCOPED(opened_profile_deinit) struct opened_profile opened;
	TRY(opened_profile_init(&opened, &everything, &path, 1));
	return browser_show_view(opened.view, &(struct html_options){.title = path}, stderr);
}
