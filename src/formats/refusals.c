#include "formats/refusals.h"

#include <elf.h>

#include "base/text.h"

enum { NEAR_START = 400 };
#define ANYWHERE_NEAR_START SIZE_MAX

struct refusal {
	struct {
		const char *bytes;
		size_t len, offset;
	} sign;
	const char *what;
	const char *remedy; /* or NULL; FILE stands for the input */
};

#define AT(offset, literal)                          \
	{                                            \
		literal, sizeof(literal) - 1, offset \
	}
#define NEAR(literal) AT(ANYWHERE_NEAR_START, literal)
#define TO_FOLDED "\n  cairn report converted.folded"
#define HEAPTRACK_REMEDY "convert it:\n  heaptrack_print -f FILE -F converted.folded" TO_FOLDED
#define UNPACK(command) "unpack it, and name the profile in it:\n  " command " FILE"
#define INSTRUMENTS_REMEDY                                                      \
	"convert it with inferno:\n  xctrace export --input RUN.trace --xpath " \
	"'/trace-toc/*/data/table[@schema=\"time-profile\"]' | inferno-collapse-xctrace > converted.folded"
#define UTF_16_REMEDY "convert it:\n  iconv -f UTF-16 -t UTF-8 FILE > converted.txt"
#define CPROFILE_REMEDY "convert it:\n  pyprof2calltree -i FILE -o callgrind.out"
#define STACKPROF_REMEDY "convert it:\n  stackprof --stackcollapse FILE > converted.folded"
#define RECORD_REMEDY "'cairn record -- PROGRAM' makes one"
#define SOURCE_REMEDY "give Cairn the profile that it was made from"

/* clang-format off */
static const struct refusal files[] = {
	{AT(0, "\xff\xfe"), "UTF-16 text, as PowerShell redirects it", UTF_16_REMEDY},
	{AT(0, "\xfe\xff"), "UTF-16 text", UTF_16_REMEDY},
	{AT(257, "ustar\0"), "a tar archive", UNPACK("tar -xf")},
	{AT(257, "ustar  \0"), "a tar archive", UNPACK("tar -xf")},
	{AT(0, "PK\3\4"), "a zip archive", UNPACK("unzip")},
	{AT(0, "7z\xbc\xaf\x27\x1c"), "a 7-Zip archive", UNPACK("7z x")},
	{AT(0, "Rar!\x1a\7"), "a RAR archive", UNPACK("unrar x")},
	{AT(0, "!<arch>\n"), "an ar archive, such as a static library or a Debian package", NULL},
	{AT(4, "1AY&SY"), "compressed with bzip2", "decompress it:\n  bzcat FILE | cairn report -"},
	{AT(0, "\4\x22\x4d\x18"), "compressed with LZ4", "decompress it:\n  lz4cat FILE | cairn report -"},
	{AT(0, "\x1f\x8b"), "compressed twice", "decompress it once:\n  zcat FILE | cairn report -"},
	{AT(0, "version https://git-lfs"), "a Git LFS pointer, not the file itself", "fetch that with 'git lfs pull'"},
	{AT(0, "\177ELF"), "an ELF binary: a program, not a profile", RECORD_REMEDY},
	{AT(0, "\xcf\xfa\xed\xfe"), "a macOS program, not a profile", NULL},
	{AT(0, "MZ\x90\0"), "a Windows program, not a profile", NULL},
	{AT(0, "FLR\0"), "a Java Flight Recorder (JFR) file",
	 "convert it with async-profiler's converter:\n  jfrconv -o collapsed FILE converted.folded" TO_FOLDED},
	{AT(0, "JAVA PROFILE 1.0"), "a Java heap dump (HPROF)", NULL},
	{NEAR("\nFull thread dump "), "a Java thread dump", "convert it:\n  stackcollapse-jstack.pl FILE > converted.folded"},
	{NEAR(" Time and Allocation Profiling Report"), "a GHC (Haskell) profile",
	 "convert it:\n  inferno-collapse-ghcprof FILE > converted.folded" TO_FOLDED},
	{NEAR("\"rts_arguments\""), "a GHC (Haskell) profile in JSON",
	 "run with +RTS -p, and convert that .prof file with inferno-collapse-ghcprof"},
	{AT(0, "hdrbhetb"), "a GHC (Haskell) event log", "convert it with hs-speedscope"},
	{AT(0, "JOB \""), "a GHC (Haskell) heap profile", NULL},
	{NEAR("<trace-query-result"), "an export of Instruments",
	 "convert it with inferno:\n  inferno-collapse-xctrace FILE > converted.folded" TO_FOLDED},
	{NEAR("\tSelf Weight\t"), "a call tree copied from Instruments", INSTRUMENTS_REMEDY},
	{NEAR("Running Time\tSelf"), "a call tree copied from Instruments", INSTRUMENTS_REMEDY},
	{AT(0, "Bytes Used\tCount\t"), "a tree of allocations copied from Instruments", NULL},
	{NEAR("\"instrumentTypes\""), "a timeline of Safari's Web Inspector", NULL},
	{NEAR("\"missed_samples\":"), "a profile of Ruby's stackprof", STACKPROF_REMEDY},
	{NEAR(":\023missed_samples"), "a profile of Ruby's stackprof", STACKPROF_REMEDY},
	{NEAR("Tracing blocked time (us) by "), "the text of bcc's wakeuptime or offwaketime", "run it with -f, which writes folded stacks"},
	{AT(0, "*version\n"), "a method trace of Android", NULL},
	{AT(0, "SLOW\xf3\0"), "a method trace of Android", NULL},
	{AT(0, "Level,Function Name,"), "a Visual Studio call tree", "convert it:\n  inferno-collapse-vsprof FILE > converted.folded"},
	{NEAR("Function Stack,CPU Time"), "a VTune report", "convert it:\n  inferno-collapse-vtune FILE > converted.folded"},
	{AT(0, "gmon\1\0"), "gprof's gmon.out, which has no stacks", NULL},
	{AT(0, "Flat profile:"), "a report of gprof, which has no stacks", NULL},
	{NEAR("\ntime_unit: "), "a profile of Valgrind's Massif", "read it with ms_print"},
	{NEAR("\"dhatFileVersion\""), "a profile of Valgrind's DHAT", "read it with dh_view.html"},
	{AT(0, "memray\0"), "a Memray capture", "read it with 'memray flamegraph'"},
	{AT(0, "\xfb\xa9\3"), "a profile of Python's cProfile", CPROFILE_REMEDY},
	{AT(0, "\xfb)\3"), "a profile of Python's cProfile", CPROFILE_REMEDY},
	{AT(0, "{\xa9\3"), "a profile of Python's cProfile", CPROFILE_REMEDY},
	{AT(0, "{)\3"), "a profile of Python's cProfile", CPROFILE_REMEDY},
	{AT(0, "MOJ\1"), "Austin's binary format", "convert it:\n  mojo2austin FILE converted.austin"},
	{AT(0, "MOJ\2"), "Austin's binary format", "convert it:\n  mojo2austin FILE converted.austin"},
	{AT(0, "MOJ\3"), "Austin's binary format", "convert it:\n  mojo2austin FILE converted.austin"},
	{AT(0, "MOJ\4"), "Austin's binary format", "convert it:\n  mojo2austin FILE converted.austin"},
	{AT(0, "Nettrace\x14"), "a .NET trace", "convert it:\n  dotnet-trace convert --format speedscope FILE"},
	{AT(0, "SIMPLEPERF\1"), "a report of simpleperf", "give Cairn its perf.data"},
	{AT(0, "\x17\x08\x44tracing"), "a recording of trace-cmd", NULL},
	{AT(0, "# tracer: "), "the text of ftrace", NULL},
	{NEAR("\n# Total Lost Samples: "), "the text of 'perf report'", "give Cairn the perf.data"},
	{AT(0, "--- symbol\n"), "a symbolized profile of gperftools' pprof", "convert it:\n  pprof --collapsed FILE > converted.folded"},
	{AT(0, "--- contention"), "a contention profile in pprof's old text", "convert it:\n  go tool pprof -proto FILE > converted.pb.gz"},
	{AT(0, "--- mutex:"), "a contention profile in pprof's old text", "convert it:\n  go tool pprof -proto FILE > converted.pb.gz"},
	{AT(0, "--- threadz "), "a list of threads in pprof's old text", "convert it:\n  go tool pprof -proto FILE > converted.pb.gz"},
	{AT(0, "--- heapz "), "a Java heap profile in pprof's old text", "convert it:\n  go tool pprof -proto FILE > converted.pb.gz"},
	{NEAR("\"profileJSONWithSymbolicationTable"), "a profile of the Firefox Profiler's forerunner, Cleopatra", NULL},
	{AT(0, "goroutine profile: total"), "a goroutine profile as text", "fetch it without ?debug=1"},
	{AT(0, "<?xml"), "XML, such as a picture in SVG", SOURCE_REMEDY},
	{AT(0, "<svg "), "a picture in SVG", SOURCE_REMEDY},
	{AT(0, "<!DOCTYPE "), "a web page or a picture", SOURCE_REMEDY},
	{AT(0, "<!doctype "), "a web page", SOURCE_REMEDY},
};

/* The sign is the name of a file in the folder. */
static const struct refusal folders[] = {
	{AT(0, "form.template"), "a trace of Instruments", INSTRUMENTS_REMEDY},
	{AT(0, "task.txt"), "a recording of uftrace", "convert it:\n  uftrace dump -d FILE --chrome > converted.json"},
	{AT(0, "traces.otf2"), "an OTF2 trace", "convert it to CTF"},
};
/* clang-format on */

static const struct refusal heaptrack = {.what = "a recording of heaptrack", .remedy = HEAPTRACK_REMEDY};
static const struct refusal core_dump = {.what = "a core dump, not a profile",
					 .remedy = "its stacks are shown by:\n  gdb PROGRAM FILE"};

static struct error *refuse(const char *name, const struct refusal *refusal)
{
	SCOPED(strbuf_deinit) struct strbuf remedy = {0};
	struct str rest = str_from(refusal->remedy);
	const char *mark = str_find(rest, STR("FILE"));
	if (mark) {
		strbuf_add(&remedy, str_between(rest.ptr, mark));
		text_add_shell(&remedy, str_from(name));
		rest = str_between(mark + strlen("FILE"), str_end(rest));
	}
	strbuf_add(&remedy, rest);
	return error_new("%s: this is %s; %s", name, refusal->what,
			 remedy.len ? strbuf_cstr(&remedy) : "Cairn does not read that");
}

/* "v VERSION FILE_VERSION" in hexadecimal, and then more lines that start with one letter. */
static bool is_heaptrack(struct str head)
{
	struct str line = str_split(&head, '\n');
	uint64_t version;
	return str_strip_prefix(&line, STR("v ")) && str_to_hex(str_next_word(&line), &version) &&
	       version >= 0x10000 && str_starts_with(str_skip(head, 1), STR(" "));
}

static bool is_core_dump(struct str head)
{
	struct str type = str_head(str_skip(head, offsetof(Elf64_Ehdr, e_type)), sizeof(Elf64_Half));
	return str_starts_with(head, STR(ELFMAG)) &&
	       (str_equal(type, STR("\4\0")) || str_equal(type, STR("\0\4")));
}

struct error *refuse_known_file(const char *name, struct str head)
{
	if (is_heaptrack(head))
		return refuse(name, &heaptrack);
	if (is_core_dump(head))
		return refuse(name, &core_dump);
	for (size_t i = 0; i < ARRAY_LEN(files); i++) {
		struct str sign = {files[i].sign.bytes, files[i].sign.len};
		size_t offset = files[i].sign.offset;
		if (offset == ANYWHERE_NEAR_START ? str_find(str_head(head, NEAR_START), sign) != NULL
						  : str_starts_with(str_skip(head, offset), sign))
			return refuse(name, &files[i]);
	}
	return NULL;
}

struct error *refuse_known_folder(const char *path)
{
	for (size_t i = 0; i < ARRAY_LEN(folders); i++) {
		AUTO(free) char *member = xasprintf("%s/%s", path, folders[i].sign.bytes);
		if (access(member, F_OK) == 0)
			return refuse(path, &folders[i]);
	}
	return NULL;
}
