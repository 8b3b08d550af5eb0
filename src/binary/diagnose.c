#include "binary/diagnose.h"

#include "binary/binary.h"
#include "binary/binary_private.h"
#include "binary/locate/remedy.h"

struct examination {
	struct diagnosis *diagnosis;
	struct binary *binary;
	struct strbuf get_debug_info; /* the remedy for all that a debug file would bring */
};

static PRINTF_LIKE(4) void add_finding(struct examination *exam, const char *subject, const char *remedy,
				       const char *format, ...)
{
	SCOPED(strbuf_deinit) struct strbuf detail = {0};
	va_list args;
	va_start(args, format);
	strbuf_vprintf(&detail, format, args);
	va_end(args);
	struct arena *arena = &exam->diagnosis->arena;
	vec_push(&exam->diagnosis->findings,
		 (struct finding){subject, !remedy, arena_copy(arena, strbuf_str(&detail)),
				  arena_copy(arena, str_from(remedy))});
}

static void examine_build_id(struct examination *exam)
{
	SCOPED(strbuf_deinit) struct strbuf hex = {0};
	strbuf_add_hex(&hex, exam->binary->image->build_id);
	if (hex.len)
		add_finding(exam, "build id", NULL, "%s", strbuf_cstr(&hex));
	else
		add_finding(exam, "build id", "link with -Wl,--build-id",
			    "none, so a rebuilt file cannot be told from this one");
}

static void examine_unwind_tables(struct examination *exam)
{
	/* The C runtime's start-up code brings a few FDEs even to a program built without any. */
	enum { LEAST_PERCENT = 80, START_UP_BYTES = 256 };
	const char *subject = "unwind tables";
	struct binary *binary = exam->binary;
	GElf_Shdr text = {0};
	image_section(binary->image, ".text", &text);
	AUTO_VEC range_vec extents = {0};
	frame_table_list(binary_eh_frame(binary), &extents);
	uint64_t covered = 0;
	vec_foreach (extent, &extents)
		if (extent->start - text.sh_addr < text.sh_size)
			covered += extent->end - extent->start;
	bool has_eh_frame =
		binary->image->type == ET_REL || !text.sh_size
			? binary_eh_frame(binary)->records.left != 0
			: covered && cost_percent(covered + START_UP_BYTES, text.sh_size) >= LEAST_PERCENT;
	if (binary->go)
		add_finding(exam, subject, NULL, "Go's own tables");
	else if (has_eh_frame)
		add_finding(exam, subject, NULL, ".eh_frame, for %zu functions", extents.len);
	else if (binary_debug_frame(binary)->listed.len)
		add_finding(exam, subject, NULL, ".debug_frame");
	else
		add_finding(exam, subject,
			    "build with -fasynchronous-unwind-tables, and keep .eh_frame when stripping",
			    ".eh_frame covers %.0f%% of the code; elsewhere Cairn reads the instructions",
			    cost_percent(covered, text.sh_size));
}

static void examine_symbols(struct examination *exam)
{
	struct binary *binary = exam->binary;
	size_t count = binary_symtab(binary)->ranges.len;
	if (binary->has_full_symbols)
		add_finding(exam, "symbols", NULL, "%zu functions%s", count,
			    binary->embedded ? ", from MiniDebugInfo" : "");
	else if (binary->go || binary_debug_info(binary))
		add_finding(exam, "symbols", NULL, "stripped, but the names are in %s",
			    binary->go ? "Go's own tables" : "the debug information");
	else
		add_finding(exam, "symbols", strbuf_cstr(&exam->get_debug_info),
			    "stripped: only %zu exported functions have names", count);
}

static void examine_debug_info(struct examination *exam)
{
	const char *subject = "inline information";
	struct binary *binary = exam->binary;
	if (binary->go) {
		add_finding(exam, subject, NULL, "Go's own tables");
		return;
	}
	struct image *image = binary_dwarf_image(binary);
	if (!image || !binary_debug_info(binary)) {
		add_finding(exam, subject, strbuf_cstr(&exam->get_debug_info),
			    "%s, so no inlined frames, files or lines",
			    image ? "the debug information cannot be read" : "no debug information");
		return;
	}
	struct debug_survey survey = debug_info_survey(binary->debug_info);
	if (survey.missing_split_units)
		add_finding(exam, subject,
			    "keep the .dwo files where they were built, or their package PROGRAM.dwp beside "
			    "the program, or name their folder with --debug-dir",
			    "%zu of %zu units lack their .dwo file", survey.missing_split_units,
			    survey.units);
	else
		add_finding(exam, subject, NULL, "DWARF %u in %s, with %s", survey.version,
			    image == binary->image ? "the file itself" : image->name,
			    survey.has_inlined_calls ? "inlined calls"
						     : "no inlined calls (was it optimized?)");
}

struct error *diagnose_binary(const struct search_paths *paths, const char *path, code_examiner *examine_code,
			      struct diagnosis *diagnosis)
{
	int fd = -1;
	AUTO(image_destroy) struct image *image = NULL;
	TRY(file_view_open(&own_files, path, &fd));
	TRY(image_from_fd(fd, path, IMAGE_MAPPED, &image));
	AUTO(free) char *real_path = realpath(path, NULL);
	struct binary_request request = {.path = str_from(real_path), .build_id = image->build_id};
	AUTO(binary_destroy) struct binary *binary = binary_create(paths, &request);
	if (!binary->image)
		return error_new("%s: this ELF file has no code to run", path);

	struct examination exam = {.diagnosis = diagnosis, .binary = binary};
	binary_symtab(binary);
	remedy_for_debug_info(&exam.get_debug_info, real_path ?: path, binary->has_full_symbols);
	examine_build_id(&exam);
	examine_unwind_tables(&exam);
	if (examine_code)
		examine_code(binary, diagnosis);
	examine_symbols(&exam);
	examine_debug_info(&exam);
	vec_foreach (warning, &binary->warnings.items)
		add_finding(&exam, "warning", "", "%s", warning->ptr);
	strbuf_deinit(&exam.get_debug_info);
	return NULL;
}

void diagnosis_deinit(struct diagnosis *diagnosis)
{
	vec_deinit(&diagnosis->findings);
	arena_deinit(&diagnosis->arena);
}
