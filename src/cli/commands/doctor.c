#include <elfutils/version.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <zlib.h>
#include <zstd.h>

#include "base/privilege.h"
#include "base/strset.h"
#include "base/text.h"
#include "capture/checkup.h"
#include "capture/host/permissions.h"
#include "cli/usage/help.h"
#include "runtimes/checkup.h"
#include "unwind/sources/survey.h"

#define AT(field) offsetof(struct search_paths, field)

static const struct option_row options[] = {
	{"debug-dir", 0, "DIR", OPTION_LIST, AT(debug_dirs),
	 "Also look here for a binary's debug file. Repeatable."},
	{0},
};

static const struct example examples[] = {
	{"cairn doctor", "See which engines and events work for you here."},
	{"cairn doctor ./program", "See whether a program will give whole, named stacks."},
	{0},
};

enum { SUBJECT_WIDTH = 20, DETAIL_COLUMN = SUBJECT_WIDTH + 8 };

static void print_line(struct str text)
{
	SCOPED(strbuf_deinit) struct strbuf printable = {0};
	text_add_printable(&printable, text);
	puts(strbuf_cstr(&printable));
}

static void print_detail(const char *detail)
{
	SCOPED(strbuf_deinit) struct strbuf printable = {0};
	text_add_printable(&printable, str_from(detail));
	print_wrapped(strbuf_str(&printable), DETAIL_COLUMN);
}

/* A remedy is not wrapped, so that its commands can be pasted. Lines that are in `given` are not repeated. */
static void print_remedy(struct str remedy, struct strset *given)
{
	bool repeats = false, adds = false;
	while (remedy.len) {
		struct str line = str_trim(str_split(&remedy, '\n'));
		size_t known = given->items.len;
		if (strset_add(given, line) < known) {
			repeats = true;
			continue;
		}
		adds = true;
		printf("%9s", "");
		print_line(line);
	}
	if (repeats)
		printf("%9s%s\n", "", adds ? "(or as above)" : "(as above)");
}

static void print_findings(const char *title, const struct diagnosis *diagnosis, struct strset *given)
{
	print_line(str_from(title));
	vec_foreach (finding, &diagnosis->findings) {
		printf("  %-4s %-*s ", finding->is_good ? "ok" : "no", SUBJECT_WIDTH, finding->subject);
		print_detail(finding->detail);
		print_remedy(str_from(finding->remedy), given);
	}
}

static struct finding feature(const char *subject, bool is_built_in, const char *library, const char *option)
{
	const char *remedy =
		CAIRN_PORTABLE ? "install the package: the portable file cannot load libraries" : option;
	return (struct finding){subject, is_built_in, library, is_built_in ? "" : remedy};
}

static void print_build(struct strset *given)
{
	struct utsname system;
	uname(&system);
	printf("cairn " CAIRN_VERSION "%s on Linux %s, as user %u, with kernel.perf_event_paranoid=%d\n",
	       CAIRN_PORTABLE ? " (portable)" : "", system.release, geteuid(), perf_event_paranoid());
	printf("Libraries: elfutils 0.%d, zstd %s, zlib %s, liblzma, libdeflate, xxHash, libiberty, libpfm4, "
	       "yajl, PCRE2, ncurses\n\n",
	       _ELFUTILS_VERSION, ZSTD_versionString(), zlibVersion());
	struct finding features[] = {
		feature("bpf engine", CAIRN_BPF, "libbpf", "cmake -B build -DCAIRN_BPF=ON && make"),
		feature("CTF traces", CAIRN_CTF, "libbabeltrace2", "cmake -B build -DCAIRN_CTF=ON && make"),
		feature("annotate --asm", CAIRN_CAPSTONE, "Capstone",
			"cmake -B build -DCAIRN_CAPSTONE=ON && make"),
		feature("debuginfod", !CAIRN_PORTABLE, "libdebuginfod", NULL),
		feature("cairn push", !CAIRN_PORTABLE, "libcurl", NULL),
	};
	print_findings("Built in", &(struct diagnosis){.findings = {features, ARRAY_LEN(features), 0}},
		       given);
}

static void print_checkup(const char *title, void (*check)(struct diagnosis *diagnosis), struct strset *given)
{
	SCOPED(diagnosis_deinit) struct diagnosis diagnosis = {0};
	check(&diagnosis);
	putchar('\n');
	print_findings(title, &diagnosis, given);
}

static struct error *run(struct invocation *invocation)
{
	if (invocation->argument_count)
		TRY(privilege_give_up());
	SCOPED(strset_deinit) struct strset given = {0};
	for (size_t i = 0; i < invocation->argument_count; i++) {
		SCOPED(diagnosis_deinit) struct diagnosis diagnosis = {0};
		TRY(diagnose_binary(invocation->settings, invocation->arguments[i], survey_untabled_code,
				    &diagnosis));
		checkup_runtime_in(invocation->arguments[i], &diagnosis);
		if (i)
			putchar('\n');
		print_findings(invocation->arguments[i], &diagnosis, &given);
	}
	if (!invocation->argument_count) {
		print_build(&given);
		print_checkup("Recording", checkup_abilities, &given);
		print_checkup("Events", checkup_events, &given);
		print_checkup("Runtimes", checkup_runtimes, &given);
	}
	return NULL;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what can be recorded here, and how to fix the rest",
	.arguments = "[BINARY...]",
	.description = "Shows the version and the features built in, and tries each engine and event as this "
		       "user on this kernel. For each that does not work it gives the reason, and the "
		       "command that fixes it.\n\n"
		       "Given a program or library, it says instead whether that file has unwind tables, "
		       "symbols and inline information, and how to get what it lacks.",
	.examples = examples,
	.options = options,
	.settings_size = sizeof(struct search_paths),
	.may_record = true,
	.run = run,
};
