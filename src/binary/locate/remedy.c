#include "binary/locate/remedy.h"

#include <glob.h>

#include "base/input.h"
#include "base/text.h"

/* The name, without its ending, of the first file in the folder that holds either text. NULL if none does. */
static char *find_list_with(const char *folder, const char *ending, struct str text, struct str other_text)
{
	AUTO(free) char *pattern = xasprintf("%s/*%s", folder, ending);
	SCOPED(globfree) glob_t lists = {0};
	glob(pattern, GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc; i++) {
		AUTO(input_destroy) struct input *input = NULL;
		error_destroy(input_open(lists.gl_pathv[i], &input));
		struct str content = input ? input_peek(input, 1) : STR("");
		struct str name = str_basename(str_from(lists.gl_pathv[i]));
		if (str_find(content, text) || (other_text.len && str_find(content, other_text)))
			return xstrndup(name.ptr, name.len - strlen(ending));
	}
	return NULL;
}

/* A few packages are older than the -dbgsym convention. */
static void add_debug_package(struct strbuf *out, struct str package)
{
	struct str rest = package, stem = str_split(&rest, '-');
	if (str_equal(package, STR("libc6")) || str_starts_with(package, STR("linux-image-")))
		strbuf_printf(out, "%.*s-dbg", STR_ARG(package));
	else if (str_starts_with(stem, STR("python3.")) || str_starts_with(stem, STR("libpython3.")))
		strbuf_printf(out, "%.*s-dbg", STR_ARG(stem));
	else if (str_equal(stem, STR("openjdk")))
		strbuf_printf(out, "%.*s-dbg",
			      STR_ARG(str_between(stem.ptr, str_end(str_split(&rest, '-')))));
	else
		strbuf_printf(out, "%.*s-dbgsym", STR_ARG(package));
}

/* dpkg may list /lib for what is now /usr/lib. */
static bool advise_for_debian(struct strbuf *out, const char *path)
{
	AUTO(free) char *line = xasprintf("\n%s\n", path);
	AUTO(free)
	char *unmerged = str_starts_with(str_from(path), STR("/usr/"))
				 ? xasprintf("\n%s\n", path + strlen("/usr"))
				 : NULL;
	AUTO(free)
	char *owner = find_list_with("/var/lib/dpkg/info", ".list", str_from(line), str_from(unmerged));
	if (!owner)
		return false;
	struct str rest = str_from(owner);
	strbuf_add(out, STR("install "));
	add_debug_package(out, str_split(&rest, ':'));
	strbuf_add(out, STR(", or set DEBUGINFOD_URLS"));
	return true;
}

/* The lists in conda-meta are called NAME-VERSION-BUILD.json, and have paths from the environment's folder.
 */
static bool advise_for_conda(struct strbuf *out, const char *path)
{
	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
		AUTO(free) char *lists = xasprintf("%.*s/conda-meta", (int)(slash - path), path);
		AUTO(free) char *quoted = xasprintf("\"%s\"", slash + 1);
		AUTO(free)
		char *owner = access(lists, F_OK) == 0
				      ? find_list_with(lists, ".json", str_from(quoted), STR(""))
				      : NULL;
		if (!owner)
			continue;
		for (int i = 0; i < 2 && strchr(owner, '-'); i++)
			*strrchr(owner, '-') = '\0';
		strbuf_printf(
			out,
			"conda's package %s ships without debug information; build it from source with -g",
			owner);
		return true;
	}
	return false;
}

static bool advise_for_language_package(struct strbuf *out, struct str path)
{
	static const char *const folders[][2] = {
		{"/site-packages/", "Python"}, {"/dist-packages/", "Python"}, {"/node_modules/", "npm"}};
	for (size_t i = 0; i < ARRAY_LEN(folders); i++) {
		const char *folder = str_find(path, str_from(folders[i][0]));
		if (!folder)
			continue;
		struct str rest = str_between(folder + strlen(folders[i][0]), str_end(path)),
			   name = str_split(&rest, '/');
		strbuf_printf(
			out,
			"the %s package %.*s ships without debug information; build it from source with -g",
			folders[i][1], STR_ARG(str_split(&name, '.')));
		return true;
	}
	return false;
}

static bool is_in_system(struct str path)
{
	return (str_starts_with(path, STR("/usr/")) && !str_starts_with(path, STR("/usr/local/"))) ||
	       str_starts_with(path, STR("/lib")) || str_starts_with(path, STR("/bin/")) ||
	       str_starts_with(path, STR("/sbin/"));
}

void remedy_for_debug_info(struct strbuf *out, const char *path, bool has_symbols)
{
	struct str text = str_from(path);
	bool is_system = is_in_system(text);
	if (advise_for_conda(out, path) || (is_system && advise_for_debian(out, path)) ||
	    advise_for_language_package(out, text))
		return;
	if (is_system && access("/var/lib/rpm", F_OK) == 0 && access("/var/lib/dpkg", F_OK) < 0) {
		strbuf_add(out, STR("set DEBUGINFOD_URLS, or: dnf debuginfo-install $(rpm -qf "));
		text_add_shell(out, text);
		strbuf_add_char(out, ')');
	} else if (is_system) {
		strbuf_add(out, STR("no package here owns it; get its debug file from the system that it ran "
				    "on, and pass --debug-dir"));
	} else {
		strbuf_printf(out,
			      "build it with -g (Rust: debug = 1)%s, or name its debug file's folder with "
			      "--debug-dir",
			      has_symbols ? "" : " and do not strip it");
	}
}
