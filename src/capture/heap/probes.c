#include "capture/heap/probes.h"

#define NEEDS_BPF                                                                                      \
	"--heap -p needs uprobes, and so the bpf engine%s\nRecord with sudo, or start the program by " \
	"'cairn record --heap -- COMMAND', which needs no privileges."

#if CAIRN_BPF

#include <inttypes.h>

#include "base/clock.h"
#include "binary/locate/files.h"
#include "capture/bpf/engine.h"
#include "capture/bpf/protocol.h"
#include "capture/calls/command_files.h"
#include "capture/calls/uprobes.h"
#include "capture/heap/event_record.h"
#include "capture/heap/probe_protocol.h"
#include "capture/host/system.h"
#include "capture/target/running.h"
#include "runtimes/common/file_symbols.h"

#include "heap.skel.h"

struct allocator {
	struct image *image;
	struct map entries, returns; /* the role at each address */
};

struct heap_probes {
	struct recording *recording;
	struct blind_spots *spots;
	struct heap *program;
	struct uprobes entries, returns;
	VEC(struct allocator) allocators;
	int64_t lost_free_time;
	uint64_t dropped;
};

static const struct {
	const char *start; /* of the name, if it ends in '*' */
	enum allocator_role role;
	bool is_operator;
} functions[] = {
	{"malloc", ROLE_MALLOC, false},
	{"valloc", ROLE_MALLOC, false},
	{"pvalloc", ROLE_MALLOC, false},
	{"mallocx", ROLE_MALLOC, false},
	{"calloc", ROLE_CALLOC, false},
	{"realloc", ROLE_REALLOC, false},
	{"rallocx", ROLE_REALLOC, false},
	{"memalign", ROLE_MEMALIGN, false},
	{"aligned_alloc", ROLE_MEMALIGN, false},
	{"posix_memalign", ROLE_POSIX_MEMALIGN, false},
	{"free", ROLE_FREE, false},
	{"dallocx", ROLE_FREE, false},
	{"sdallocx", ROLE_FREE, false},
	{"mmap", ROLE_MMAP, false},
	{"mremap", ROLE_MREMAP, false},
	{"munmap", ROLE_MUNMAP, false},
	{"_Znwm*", ROLE_MALLOC, true},
	{"_Znam*", ROLE_MALLOC, true},
	{"_ZdlPv*", ROLE_FREE, true},
	{"_ZdaPv*", ROLE_FREE, true},
};

struct symbol_search {
	const struct image *image;
	struct map plain, operators;
	bool has_malloc, has_own_operators;
};

static bool is_function(struct str name, const char *pattern)
{
	struct str start = str_from(pattern);
	/* Neither a part such as "_Znwm.cold", nor placement new, which allocates nothing. */
	if (str_strip_suffix(&start, STR("*")))
		return str_starts_with(name, start) && !str_find_char(name, '.') &&
		       !str_ends_with(name, STR("mPv")) && !str_ends_with(name, STR("PvS_"));
	return str_equal(name, start);
}

/* Programs link jemalloc and mimalloc in under these prefixes. */
static struct str without_prefix(struct str name)
{
	static const char *const prefixes[] = {"je_", "_rjem_", "tc_", "mi_"};
	for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
		str_strip_prefix(&name, str_from(prefixes[i]));
	return name;
}

static void visit_symbol(void *context, const char *whole_name, struct file_symbol symbol)
{
	struct symbol_search *search = context;
	struct str name = without_prefix(str_from(whole_name));
	/* mimalloc has the arguments of its own aligned forms in another order. */
	bool is_misleading =
		str_starts_with(str_from(whole_name), STR("mi_")) && str_find(name, STR("align"));
	for (size_t i = 0; i < ARRAY_LEN(functions) && !is_misleading; i++) {
		if (!is_function(name, functions[i].start) || !image_is_code(search->image, symbol.address))
			continue;
		*map_slot(functions[i].is_operator ? &search->operators : &search->plain, symbol.address) =
			functions[i].role;
		search->has_malloc |= str_equal(str_from(whole_name), STR("malloc")) ||
				      str_equal(str_from(whole_name), STR("je_malloc")) ||
				      str_equal(str_from(whole_name), STR("_rjem_malloc"));
		search->has_own_operators |= name.ptr != whole_name || str_equal(name, STR("mallocx"));
	}
}

static void add_probes(struct allocator *allocator, const struct map *roles)
{
	vec_foreach (entry, &roles->entries) {
		*map_slot(&allocator->entries, entry->key) = entry->value;
		if (entry->value < ROLE_FREE)
			*map_slot(&allocator->returns, entry->key) = entry->value;
	}
}

/* Takes the image over, and keeps it if it has an allocator. A C++ library's operator new calls malloc(), and
 * is left alone: no exception can pass a function whose return is probed. */
static bool add_allocator(struct heap_probes *probes, struct image *image)
{
	struct symbol_search search = {.image = image};
	file_visit_symbols(image, visit_symbol, &search);
	struct allocator allocator = {.image = image};
	if (search.has_malloc) {
		add_probes(&allocator, &search.plain);
		if (search.has_own_operators)
			add_probes(&allocator, &search.operators);
		vec_push(&probes->allocators, allocator);
	} else {
		image_destroy(image);
	}
	map_deinit(&search.plain);
	map_deinit(&search.operators);
	return search.has_malloc;
}

static struct image *open_image(const struct file_view *view, const char *path)
{
	int fd = -1;
	struct image *image = NULL;
	error_destroy(file_view_open(view, path, &fd) ?: image_from_fd(fd, path, IMAGE_COPIED, &image));
	return image;
}

static struct error *load_program(struct heap_probes *probes, const struct event_source *source)
{
	struct heap *program = probes->program = heap__open();
	if (!program)
		return error_errno("cannot open the BPF program for --heap");
	program->rodata->interval = probes->recording->options->heap_interval;
	bpf_program__set_expected_attach_type(program->progs.on_many_entries,
					      (enum bpf_attach_type)ATTACH_MANY_UPROBES);
	bpf_program__set_expected_attach_type(program->progs.on_many_returns,
					      (enum bpf_attach_type)ATTACH_MANY_UPROBES);
	TRY(bpf_engine_load(probes->recording->bpf, program->skeleton, source));
	probes->entries.program_for_many = bpf_program__fd(program->progs.on_many_entries);
	probes->entries.program_for_one = bpf_program__fd(program->progs.on_one_entry);
	probes->returns.program_for_many = bpf_program__fd(program->progs.on_many_returns);
	probes->returns.program_for_one = bpf_program__fd(program->progs.on_one_return);
	probes->returns.at_returns = true;
	strbuf_add(
		&probes->recording->remarks,
		STR("; the allocator has uprobes, which add a few microseconds to each allocation and free"));
	return NULL;
}

/* The returns first, so that no call is entered and then not seen to return. */
static struct error *attach_from(struct heap_probes *probes, size_t first, int32_t pid)
{
	for (size_t i = first; i < probes->allocators.len; i++) {
		const struct allocator *allocator = &probes->allocators.data[i];
		TRY(uprobes_attach(&probes->returns, allocator->image, &allocator->returns, pid));
		TRY(uprobes_attach(&probes->entries, allocator->image, &allocator->entries, pid));
	}
	return NULL;
}

/* Only programs: the preloaded library stands in front of any shared one. */
static struct error *probe_command(struct heap_probes *probes, const struct event_source *source)
{
	SCOPED(strset_deinit) struct strset paths = {0};
	command_list_files(probes->recording->options->command, &paths);
	vec_foreach (path, &paths.items) {
		struct image *image =
			str_find(str_basename(*path), STR(".so")) ? NULL : open_image(&own_files, path->ptr);
		if (!image || !add_allocator(probes, image))
			continue;
		strset_add(&probes->spots->probed, *path);
		/* Its mmap() is libc's, where the library cannot tell the allocator's calls from the
		 * program's. */
		if (image_program_header(image, PT_INTERP, &(GElf_Phdr){0}))
			builder_warn(probes->recording->builder,
				     "%s has its allocator linked in, so --heap sees its blocks but not what "
				     "it maps itself; -p sees both",
				     str_basename(*path).ptr);
	}
	if (!probes->allocators.len)
		return NULL;
	TRY(load_program(probes, source));
	return attach_from(probes, 0, EVERY_PROCESS);
}

static struct error *probe_process(struct heap_probes *probes, int32_t pid)
{
	SCOPED(strbuf_deinit) struct strbuf maps = {0};
	SCOPED(strset_deinit) struct strset paths = {0};
	if (!read_text(&maps, "/proc/%d/maps", pid))
		return error_errno("cannot read the mappings of process %d", pid);
	size_t first = probes->allocators.len;
	for (struct str rest = strbuf_str(&maps); rest.len;) {
		struct mapping_event mapping = {0};
		size_t known = paths.items.len;
		if (!running_parse_mapping(str_split(&rest, '\n'), &mapping) ||
		    strset_add(&paths, mapping.path) < known)
			continue;
		blind_spots_attach(probes->spots, mapping.path, !known);
		/* The first finds a file that has been replaced since, but takes more privileges. */
		AUTO(free)
		char *mapped = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping.start,
					 mapping.start + mapping.size);
		AUTO(free) char *named = xasprintf("/proc/%d/root%.*s", pid, STR_ARG(mapping.path));
		struct image *image = open_image(&process_links, mapped) ?: open_image(&process_links, named);
		if (image)
			add_allocator(probes, image);
	}
	if (first == probes->allocators.len)
		builder_warn(probes->recording->builder,
			     "--heap finds no malloc in process %d; if it is static, it needs its symbols",
			     pid);
	return attach_from(probes, first, pid);
}

static struct error *probe_running(struct heap_probes *probes, const struct event_source *source)
{
	TRY(load_program(probes, source));
	vec_foreach (process, &probes->recording->target->processes)
		TRY(probe_process(probes, process->pid));
	return NULL;
}

void heap_probes_add_child(struct heap_probes *probes, int32_t pid)
{
	if (probes->recording->target->kind != TARGET_PROCESSES)
		return;
	builder_warn(probes->recording->builder,
		     "with -p, a new child gets its probes a moment after it starts, so its "
		     "first allocations are missing");
	error_destroy(attach_from(probes, 0, pid)); /* it may have gone already */
}

struct error *heap_probes_create(struct recording *recording, const struct event_source *source,
				 struct blind_spots *spots, struct heap_probes **result)
{
	bool is_command = recording->target->kind == TARGET_COMMAND;
	if (!recording->bpf)
		return is_command ? NULL : error_new(NEEDS_BPF, strbuf_cstr(&recording->remarks));
	struct heap_probes *probes = xcalloc(1, sizeof *probes);
	*probes = (struct heap_probes){.recording = recording, .spots = spots};
	struct error *err = is_command ? probe_command(probes, source) : probe_running(probes, source);
	if (err || !probes->program)
		heap_probes_destroy(probes);
	else
		*result = probes;
	return err;
}

void heap_probes_destroy(struct heap_probes *probes)
{
	if (!probes)
		return;
	uprobes_deinit(&probes->entries);
	uprobes_deinit(&probes->returns);
	vec_foreach (allocator, &probes->allocators) {
		image_destroy(allocator->image);
		map_deinit(&allocator->entries);
		map_deinit(&allocator->returns);
	}
	vec_deinit(&probes->allocators);
	heap__destroy(probes->program);
	free(probes);
}

void heap_probes_set_paused(struct heap_probes *probes, bool paused)
{
	__atomic_store_n(&probes->program->data->is_paused, paused, __ATOMIC_RELAXED);
}

/* Once the batch is past its budget it drops frees too, and does not say which. */
void heap_probes_read(struct heap_probes *probes, struct record_batch *batch)
{
	struct heap__bss *shared = probes->program->bss;
	shared->is_behind = __atomic_load_n(&batch->in_use, __ATOMIC_RELAXED) > batch->budget / 2;
	uint64_t dropped = __atomic_load_n(&batch->dropped, __ATOMIC_RELAXED);
	if (dropped != probes->dropped)
		shared->lost_free_time = (uint64_t)(monotonic_ns() - probes->recording->clock_offset);
	probes->dropped = dropped;
	heap_tell_lost_frees(batch, (int64_t)shared->lost_free_time, &probes->lost_free_time);
}

uint64_t heap_probes_lost(const struct heap_probes *probes)
{
	return __atomic_load_n(&probes->program->bss->lost, __ATOMIC_RELAXED);
}

#else

struct error *heap_probes_create(struct recording *recording, const struct event_source *source,
				 struct blind_spots *spots, struct heap_probes **result)
{
	(void)source, (void)spots, (void)result;
	return recording->target->kind == TARGET_COMMAND
		       ? NULL
		       : error_new(NEEDS_BPF, strbuf_cstr(&recording->remarks));
}

void heap_probes_destroy(struct heap_probes *probes)
{
	(void)probes;
}

void heap_probes_add_child(struct heap_probes *probes, int32_t pid)
{
	(void)probes, (void)pid;
}

void heap_probes_set_paused(struct heap_probes *probes, bool paused)
{
	(void)probes, (void)paused;
}

void heap_probes_read(struct heap_probes *probes, struct record_batch *batch)
{
	(void)probes, (void)batch;
}

uint64_t heap_probes_lost(const struct heap_probes *probes)
{
	(void)probes;
	return 0;
}

#endif
