/* debuginfod. Its library brings in some thirty others, so it is loaded only when there are servers to ask.
 */
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "base/library.h"
#include "binary/binary.h"
#include "binary/binary_private.h"
#include "binary/locate/search.h"
#include "binary/names/warnings.h"

enum { DEFAULT_SECONDS = 60 };

typedef __typeof__(debuginfod_find_debuginfo) find_function;

struct libdebuginfod {
	__typeof__(debuginfod_begin) *begin;
	__typeof__(debuginfod_end) *end;
	__typeof__(debuginfod_set_progressfn) *set_progress;
	find_function *find_debug_file, *find_executable;
};

static const struct library_function libdebuginfod_functions[] = {
	LOADED_FUNCTION(debuginfod_begin, struct libdebuginfod, begin),
	LOADED_FUNCTION(debuginfod_end, struct libdebuginfod, end),
	LOADED_FUNCTION(debuginfod_set_progressfn, struct libdebuginfod, set_progress),
	LOADED_FUNCTION(debuginfod_find_debuginfo, struct libdebuginfod, find_debug_file),
	LOADED_FUNCTION(debuginfod_find_executable, struct libdebuginfod, find_executable),
};

struct download {
	struct binary *binary;
	struct progress progress;
	struct libdebuginfod library;
	debuginfod_client *client;
	uint64_t seconds;
	int64_t deadline_ms;
};

/* For on_progress(), which is given only the client, and runs on the thread that asks. */
static _Thread_local const struct download *under_way;

/* A recorder blocks these signals, and takes them only when it has finished. */
static bool is_interrupted(void)
{
	sigset_t pending;
	return sigpending(&pending) == 0 && (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM));
}

/* libdebuginfod calls this about once a second, also while nothing arrives. Non-zero cancels. */
static int on_progress(debuginfod_client *client, long done, long total)
{
	(void)client;
	const struct download *download = under_way;
	if (download->progress.report && done >= 0 && total >= 0) {
		struct str name = str_basename(str_from(download->binary->locator.path));
		AUTO(free) char *what = xasprintf("debug information for %.*s", STR_ARG(name));
		download->progress.report(download->progress.context, what, (uint64_t)done, (uint64_t)total);
	}
	return is_interrupted() || monotonic_ms() > download->deadline_ms;
}

static struct error *download_init(struct download *download)
{
	TRY(error_wrap(library_load("libdebuginfod.so.1", libdebuginfod_functions,
				    ARRAY_LEN(libdebuginfod_functions), &download->library),
		       "DEBUGINFOD_URLS is set, but needs libdebuginfod (on Debian, libdebuginfod1)"));
	download->client = download->library.begin();
	if (!download->client)
		return error_errno("starting debuginfod's client");
	under_way = download;
	download->library.set_progress(download->client, on_progress);
	if (!str_to_u64(str_from(getenv("DEBUGINFOD_MAXTIME")), &download->seconds) || !download->seconds ||
	    download->seconds > INT32_MAX)
		download->seconds = DEFAULT_SECONDS;
	download->deadline_ms = monotonic_ms() + 1000 * (int64_t)download->seconds;
	return NULL;
}

static void download_deinit(struct download *download)
{
	if (download->client)
		download->library.end(download->client);
	under_way = NULL;
}

/* Leaves NULL if no server has the file. */
static struct error *try_fetch(struct download *download, find_function *find, struct str build_id,
			       struct image **result)
{
	AUTO(free) char *path = NULL;
	int fd = is_interrupted() ? -EINTR
				  : find(download->client, (const unsigned char *)build_id.ptr,
					 (int)build_id.len, &path);
	if (fd < 0 && is_interrupted())
		return error_new("downloads from debuginfod were interrupted");
	if (fd < 0 && (fd == -ETIME || monotonic_ms() > download->deadline_ms))
		return error_new("debuginfod took more than %u s for %s; DEBUGINFOD_MAXTIME sets the limit",
				 (unsigned)download->seconds, download->binary->locator.path);
	if (fd == -ENOENT)
		return NULL;
	if (fd < 0)
		return error_new("debuginfod: %s", strerror(-fd));
	AUTO(image_destroy) struct image *image = NULL;
	TRY(image_from_fd(fd, path, IMAGE_MAPPED, &image));
	if (!build_id_matches(build_id, image->build_id))
		return error_new("debuginfod sent %s, which has another build id, so it is not used", path);
	*result = TAKE(image);
	return NULL;
}

static bool fetch(struct download *download, find_function *find, struct str build_id, struct image **result)
{
	warnings_add(&download->binary->warnings, try_fetch(download, find, build_id, result));
	return *result != NULL;
}

/* Earlier answers point into the old sources, so those stay. */
static void read_names_anew(struct binary *binary)
{
	binary->superseded = TAKE(binary->debug_info);
	head_start_wait(&binary->sealing);
	symtab_deinit(&binary->symtab);
	plt_deinit(&binary->plt);
	binary->has_read_symbols = binary->has_read_stubs = binary->has_read_debug_info = false;
	if (!binary->go)
		binary->go = go_tables_create(binary->image, &binary->warnings);
}

bool binary_download(struct binary *binary, struct progress progress)
{
	struct str build_id = strbuf_str(&binary->locator.build_id);
	if (!str_trim(str_from(secure_getenv("DEBUGINFOD_URLS"))).len || !build_id.len ||
	    binary->has_asked_servers || binary_dwarf_image(binary) || binary->debug)
		return false;
	binary->has_asked_servers = true;
	SCOPED(download_deinit) struct download download = {.binary = binary, .progress = progress};
	warnings_add(&binary->warnings, download_init(&download));
	if (!download.client)
		return false;
	find_function *find_debug_file = download.library.find_debug_file;
	bool has_news = fetch(&download, find_debug_file, build_id, &binary->debug);
	struct str common_id = has_news ? common_file_build_id(binary->debug) : STR("");
	if (common_id.len)
		fetch(&download, find_debug_file, common_id, &binary->locator.downloaded_common);
	if (!binary->image)
		has_news |= fetch(&download, download.library.find_executable, build_id, &binary->image);
	if (has_news)
		read_names_anew(binary);
	return has_news;
}
