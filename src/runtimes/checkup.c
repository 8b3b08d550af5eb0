#include "runtimes/checkup.h"

#include <glob.h>
#include <sys/param.h>

#include "binary/locate/files.h"
#include "runtimes/runtimes.h"

static struct image *open_image(const char *path)
{
	int fd;
	struct image *image = NULL;
	struct error *err = file_view_open(&own_files, path, &fd);
	error_destroy(err ? err : image_from_fd(fd, path, IMAGE_COPIED, &image));
	return image;
}

static struct runtime_file *recognize_match(const char *program, const char *pattern)
{
	AUTO(free) char *real = realpath(program, NULL);
	AUTO(free) char *whole = xasprintf("%.*s/%s", STR_ARG(path_folder(real ? real : program)), pattern);
	SCOPED(globfree) glob_t matches = {0};
	AUTO(image_destroy)
	struct image *image =
		glob(whole, GLOB_BRACE, NULL, &matches) ? NULL : open_image(matches.gl_pathv[0]);
	return runtime_recognize(image);
}

/* The names of the libraries that a file needs are among its dynamic strings. */
static struct runtime_file *recognize_program(const char *path)
{
	AUTO(image_destroy) struct image *image = open_image(path);
	struct runtime_file *file = runtime_recognize(image);
	for (struct str rest = image ? image_section_bytes(image, ".dynstr") : STR(""); rest.len && !file;) {
		struct str name = str_split(&rest, '\0');
		for (const struct runtime *const *runtime = runtimes; *runtime && !file; runtime++) {
			AUTO(free) char *pattern = (*runtime)->library_pattern(name);
			file = pattern ? recognize_match(path, pattern) : NULL;
		}
	}
	return file;
}

static void add_finding(struct diagnosis *diagnosis, const char *subject, const struct runtime_file *file)
{
	AUTO(free)
	char *detail = file->problem ? xasprintf("%s: %s, so its stacks have native frames only",
						 file->description, file->problem)
				     : xasprintf("%s: its stacks have %s frames", file->description,
						 file->runtime->language);
	vec_push(&diagnosis->findings, (struct finding){subject, !file->problem,
							arena_copy(&diagnosis->arena, str_from(detail)), ""});
}

void checkup_runtime_in(const char *path, struct diagnosis *diagnosis)
{
	AUTO(free) struct runtime_file *file = recognize_program(path);
	if (file)
		add_finding(diagnosis, "runtime", file);
}

/* A version manager's script may come first, and says nothing of what it would start. */
void checkup_runtimes(struct diagnosis *diagnosis)
{
	for (const struct runtime *const *runtime = runtimes; *runtime; runtime++) {
		for (struct str folders = str_from(getenv("PATH")); folders.len;) {
			struct str folder = str_split(&folders, ':');
			AUTO(free) char *path = xasprintf("%.*s/%s", STR_ARG(folder), (*runtime)->command);
			AUTO(free) struct runtime_file *file = recognize_program(path);
			if (file) {
				add_finding(diagnosis, arena_copy(&diagnosis->arena, str_from(path)), file);
				break;
			}
		}
	}
}
