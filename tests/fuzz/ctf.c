/*
 * The input is a line that names a public trace, and then a stream to go with that trace's metadata. The
 * syntax is libbabeltrace2's to parse; this tries what Cairn makes of the events, and of a damaged stream.
 */
#include <sys/stat.h>

#include "as_file.h"
#include "fuzz.h"
#include "reading.h"

#define TRACES "../shared/corpus/ctf"
#define FOLDER "build-fuzz/ctf-trace"

extern const struct format ctf_format;

static void place(const char *target, const char *path)
{
	unlink(path);
	if (symlink(target, path) < 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct str stream = {(const char *)data, size}, name = str_split(&stream, '\n');
	AUTO(free) char *relative = xasprintf(TRACES "/%.*s/metadata", STR_ARG(name));
	AUTO(free) char *metadata = str_find_char(name, '/') ? NULL : realpath(relative, NULL);
	if (!metadata)
		return 0;
	mkdir(FOLDER, 0777);
	place(metadata, FOLDER "/metadata");
	place(as_file((const uint8_t *)stream.ptr, stream.len), FOLDER "/stream");
	read_and_use(&ctf_format, FOLDER, NULL);
	return 0;
}
