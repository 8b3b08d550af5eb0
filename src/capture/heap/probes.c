#include "capture/heap/probes.h"

#define NEEDS_BPF                                                                                      \
	"--heap -p needs uprobes, and so the bpf engine%s\nRecord with sudo, or start the program by " \
	"'cairn record --heap -- COMMAND', which needs no privileges."

#if CAIRN_BPF

#include <inttypes.h>

#include "base/clock.h"
#include "base/privilege.h"
#include "capture/bpf/engine.h"
#include "capture/bpf/protocol.h"
#include "capture/calls/command_files.h"
#include "capture/calls/uprobes.h"
#include "capture/heap/allocator.h"
#include "capture/heap/event_record.h"
#include "capture/host/system.h"
#include "capture/target/running.h"

#include "heap.skel.h"

struct heap_probes {
	struct recording *recording;
	struct blind_spots *spots;
	struct heap *program;
	struct uprobes entries, returns;
	VEC(struct allocator) allocators;
	int64_t lost_free_time;
	uint64_t dropped;
};

/* Gives the file's allocator, if it has one. */
static const struct allocator *add_file(struct heap_probes *probes, const struct binary_request *request,
					bool with_throws)
{
	WITHOUT_PRIVILEGE;
	struct allocator allocator;
	allocator_init(&allocator, binary_create(&probes->recording->options->paths, request));
	if (allocator.misses_new)
		builder_warn(probes->recording->builder,
			     "--heap cannot probe all of operator new in %.*s, so some C++ allocations may "
			     "be missing",
			     STR_ARG(str_basename(request->path)));
	if (allocator.has_malloc || (with_throws && allocator.entries.entries.len))
		vec_push(&probes->allocators, allocator);
	else
		allocator_deinit(&allocator);
	return allocator.has_malloc ? &vec_last(&probes->allocators) : NULL;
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
		TRY(uprobes_attach(&probes->returns, binary_image(allocator->binary), &allocator->returns,
				   pid));
		TRY(uprobes_attach(&probes->entries, binary_image(allocator->binary), &allocator->entries,
				   pid));
	}
	return NULL;
}

/* Only programs: the preloaded library stands in front of any shared one. */
static struct error *probe_command(struct heap_probes *probes, const struct event_source *source)
{
	SCOPED(strset_deinit) struct strset paths = {0};
	command_list_files(probes->recording->options->command, &paths);
	vec_foreach (path, &paths.items) {
		const struct allocator *allocator =
			str_find(str_basename(*path), STR(".so"))
				? NULL
				: add_file(probes, &(struct binary_request){.path = *path, .pid = getpid()},
					   false);
		if (!allocator)
			continue;
		strset_add(&probes->spots->probed, *path);
		/* Its mmap() is libc's, where the library cannot tell the allocator's calls from the
		 * program's. */
		if (image_program_header(binary_image(allocator->binary), PT_INTERP, &(GElf_Phdr){0}))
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
	bool has_malloc = false;
	for (struct str rest = strbuf_str(&maps); rest.len;) {
		struct mapping_event mapping = {0};
		size_t known = paths.items.len;
		if (!running_parse_mapping(str_split(&rest, '\n'), &mapping) ||
		    strset_add(&paths, mapping.path) < known)
			continue;
		blind_spots_attach(probes->spots, mapping.path, !known);
		struct binary_request request = {.path = mapping.path,
						 .pid = pid,
						 .start = mapping.start,
						 .end = mapping.start + mapping.size,
						 .inode = mapping.inode};
		has_malloc |= str_starts_with(mapping.path, STR("/")) && add_file(probes, &request, true);
	}
	if (!has_malloc)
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
	vec_foreach (allocator, &probes->allocators)
		allocator_deinit(allocator);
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
		shared->lost_free_time = (uint64_t)recording_now(probes->recording);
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
