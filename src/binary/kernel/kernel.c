/*
 * The kernel formats its list anew for each reader, which takes tens of milliseconds. Its own symbols come
 * first and in order, so the list is read only as far as the addresses asked for.
 */
#include "binary/kernel/kernel.h"

#include <fcntl.h>
#include <stdatomic.h>

#include "base/head_start.h"
#include "base/input.h"
#include "base/privilege.h"
#include "binary/locate/search.h"
#include "binary/names/functions.h"
#include "binary/names/ranges.h"

/* The last symbol of a module or a BPF program has no successor nearby to end it. */
enum { LONGEST_FUNCTION = 256 << 10 };

struct kernel_symbol {
	struct str name;
	const char *module;
	bool is_code, is_global;
	uint64_t start;
};

struct kernel_symbols {
	struct input *input; /* NULL once all of it has been read */
	uint64_t shift;	     /* from an address as it ran to the list's */
	uint64_t highest;    /* so far, among the kernel's own symbols */
	name_vec symbols;    /* each is the rest of a line, taken apart only when an address lands there */
	range_vec starts;    /* sorted between lookups */
	size_t sorted_count;
	struct arena names;
	struct function_table functions;

	struct head_start reading;
	atomic_bool should_stop;
};

static void read_build_id(const char *path, struct strbuf *out)
{
	char bytes[4096];
	AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? 0 : read(fd, bytes, sizeof bytes);
	struct cursor notes = cursor_over("notes", (struct str){bytes, size > 0 ? (size_t)size : 0}, 0);
	while (notes.left) {
		uint32_t name_size = cursor_u32(&notes), value_size = cursor_u32(&notes),
			 type = cursor_u32(&notes);
		struct str name = cursor_text(&notes, name_size + (uint64_t)(-name_size % 4));
		struct str value =
			str_head(cursor_bytes(&notes, value_size + (uint64_t)(-value_size % 4)), value_size);
		if (type == NT_GNU_BUILD_ID && str_equal(name, STR("GNU"))) {
			strbuf_add(out, value);
			return;
		}
	}
}

void kernel_running_build_id(struct strbuf *out)
{
	read_build_id("/sys/kernel/notes", out);
}

void kernel_module_build_id(struct str module, struct strbuf *out)
{
	AUTO(free) char *path = xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id", STR_ARG(module));
	read_build_id(path, out);
}

/* "ffffffffc0201000 t name\t[module]". False at the end of the list. */
static bool read_symbol(struct kernel_symbols *kernel)
{
	struct str line;
	if (!kernel->input || !input_line(kernel->input, &line)) {
		input_destroy(TAKE(kernel->input));
		return false;
	}
	uint64_t address;
	bool has_address = str_to_hex(str_split(&line, ' '), &address);
	line = str_trim(line);
	if (!has_address || !address || line.len < 3 || line.ptr[0] == 'A' || line.ptr[0] == 'a')
		return true;
	if (!str_ends_with(line, STR("]")))
		kernel->highest = address;
	uint32_t id = (uint32_t)vec_push(&kernel->symbols, arena_copy(&kernel->names, line));
	vec_push(&kernel->starts, (struct range){.start = address, .id = id});
	return true;
}

static struct kernel_symbol symbol_of(const struct kernel_symbols *kernel, const struct range *start)
{
	struct str rest = str_from(kernel->symbols.data[start->id]);
	char type = rest.ptr[0];
	rest = str_skip(rest, 1);
	struct str name = str_next_word(&rest);
	return (struct kernel_symbol){name, str_trim(rest).ptr, str_find_char(STR("tTwW"), type), type == 'T',
				      start->start};
}

/* False if the list lacks the anchor. */
static bool find_shift(struct kernel_symbols *kernel, const struct kernel_request *request)
{
	do {
		if (kernel->symbols.len &&
		    str_equal(symbol_of(kernel, &vec_last(&kernel->starts)).name, request->anchor)) {
			kernel->shift = vec_last(&kernel->starts).start - request->anchor_address;
			return true;
		}
	} while (read_symbol(kernel));
	return false;
}

static bool is_running(const struct kernel_request *request)
{
	SCOPED(strbuf_deinit) struct strbuf running = {0};
	kernel_running_build_id(&running);
	return request->live || (running.len && build_id_matches(request->build_id, strbuf_str(&running)));
}

static struct error *open_input(const char *path, struct input **input)
{
	WITH_PRIVILEGE(TO_NAME_KERNEL_CODE);
	return input_open(path, input);
}

static struct error *open_list(struct kernel_symbols *kernel, const char *path)
{
	input_destroy(TAKE(kernel->input));
	TRY(open_input(path, &kernel->input));
	while (!kernel->symbols.len && read_symbol(kernel))
		continue;
	if (kernel->symbols.len)
		return NULL;
	return error_new("%s gives no addresses; the kernel shows them only to root, unless "
			 "kernel.kptr_restrict is 0 and "
			 "kernel.perf_event_paranoid at most 1",
			 path);
}

static struct error *find_list(struct kernel_symbols *kernel, const struct search_paths *paths,
			       const struct kernel_request *request)
{
	if (paths && paths->kallsyms)
		return open_list(kernel, paths->kallsyms);
	AUTO(free) char *cached = perf_cache_path(request->build_id, "/kallsyms");
	if (cached && access(cached, R_OK) == 0 && !request->live)
		return open_list(kernel, cached);
	if (is_running(request))
		return open_list(kernel, "/proc/kallsyms");
	return error_new("the recorded kernel is not known to be the running one; give a copy of its "
			 "/proc/kallsyms with --kallsyms");
}

struct error *kernel_symbols_create(const struct search_paths *paths, const struct kernel_request *request,
				    struct kernel_symbols **result)
{
	AUTO(kernel_symbols_destroy) struct kernel_symbols *kernel = xcalloc(1, sizeof *kernel);
	TRY(find_list(kernel, paths, request));
	if (request->anchor.len && request->anchor_address)
		find_shift(kernel, request);
	*result = TAKE(kernel);
	return NULL;
}

bool kernel_running_has(struct str symbol, uint64_t address)
{
	const struct kernel_request request = {.live = true, .anchor = symbol, .anchor_address = address};
	AUTO(kernel_symbols_destroy) struct kernel_symbols *kernel = xcalloc(1, sizeof *kernel);
	AUTO(error_destroy) struct error *err = find_list(kernel, NULL, &request);
	return !err && find_shift(kernel, &request) && !kernel->shift;
}

static void read_ahead(void *symbols)
{
	struct kernel_symbols *kernel = symbols;
	while (!atomic_load(&kernel->should_stop) && read_symbol(kernel))
		continue;
}

void kernel_symbols_read_ahead(struct kernel_symbols *symbols)
{
	head_start_begin(&symbols->reading, read_ahead, symbols);
}

static void stop_reading_ahead(struct kernel_symbols *kernel)
{
	atomic_store(&kernel->should_stop, true);
	head_start_wait(&kernel->reading);
}

void kernel_symbols_destroy(struct kernel_symbols *symbols)
{
	if (!symbols)
		return;
	stop_reading_ahead(symbols);
	input_destroy(symbols->input);
	vec_deinit(&symbols->symbols);
	vec_deinit(&symbols->starts);
	arena_deinit(&symbols->names);
	function_table_deinit(&symbols->functions);
	free(symbols);
}

/* Of the names at one address, a function's comes before a section mark's such as _stext. */
static bool is_better_alias(const struct kernel_symbol *a, const struct kernel_symbol *b)
{
	int order = COMPARE(b->is_code, a->is_code);
	if (!order)
		order = COMPARE(str_ends_with(a->name, STR("text_start")),
				str_ends_with(b->name, STR("text_start")));
	if (!order)
		order = COMPARE(b->is_global, a->is_global);
	return (order ? order : COMPARE(strspn(a->name.ptr, "_"), strspn(b->name.ptr, "_"))) < 0;
}

static bool find_symbol(const struct kernel_symbols *kernel, uint64_t address, struct kernel_symbol *best)
{
	const struct range *starts = kernel->starts.data;
	address += kernel->shift;
	size_t after = PARTITION_POINT(i, kernel->starts.len, starts[i].start <= address);
	if (!after || address - starts[after - 1].start >= LONGEST_FUNCTION)
		return false;
	*best = symbol_of(kernel, &starts[after - 1]);
	for (size_t at = after - 1; at && starts[at - 1].start == starts[at].start; at--) {
		struct kernel_symbol alias = symbol_of(kernel, &starts[at - 1]);
		if (!is_better_alias(best, &alias))
			*best = alias;
	}
	/* Modules move independently of the kernel, so a list from another boot says nothing about them. */
	return best->is_code && !(kernel->shift && best->module[0]);
}

void kernel_symbols_lookup(struct kernel_symbols *symbols, struct symbol_query *queries, size_t count)
{
	function_table_forget_answers(&symbols->functions);
	stop_reading_ahead(symbols);
	for (size_t i = 0; i < count; i++)
		while (symbols->highest <= queries[i].address + symbols->shift && read_symbol(symbols))
			continue;
	if (symbols->starts.len != symbols->sorted_count)
		ranges_sort(&symbols->starts);
	symbols->sorted_count = symbols->starts.len;
	for (size_t i = 0; i < count; i++) {
		struct kernel_symbol symbol;
		if (queries[i].frame_count || !find_symbol(symbols, queries[i].address, &symbol))
			continue;
		queries[i].module = str_from(symbol.module);
		uint32_t function = function_table_add_symbol(&symbols->functions, symbol.name);
		function_table_answer(&symbols->functions, &symbols->functions.frames.data[function], 1,
				      &queries[i]);
	}
}

struct str kernel_symbols_find(const struct kernel_symbols *symbols, uint64_t address, uint64_t *offset)
{
	struct kernel_symbol symbol;
	if (!find_symbol(symbols, address, &symbol))
		return STR("");
	*offset = address + symbols->shift - symbol.start;
	return symbol.name;
}
