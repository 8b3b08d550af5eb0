#include "formats/pmclog/processes.h"

#include "base/strbuf.h"
#include "binary/binary.h"

#define USUAL_KERNEL_DIR "/boot/kernel"
#define USUAL_LINKER "/libexec/ld-elf.so.1"

enum { FIRST_MAJOR_WITH_BASES = 10 };

void pmclog_processes_deinit(struct pmclog_processes *processes)
{
	map_deinit(&processes->named_pids);
	strset_deinit(&processes->programs);
	strset_deinit(&processes->linkers);
	vec_deinit(&processes->linker_of_program);
}

static void map_file(struct pmclog_processes *processes, int32_t pid, struct str path,
		     enum placement placement, uint64_t start)
{
	resolver_map(
		processes->resolver,
		&(struct mapping_event){.pid = pid, .placement = placement, .start = start, .path = path});
}

static void name_process(struct pmclog_processes *processes, int32_t pid, struct str name)
{
	map_number(&processes->named_pids, (uint32_t)pid);
	resolver_rename(processes->resolver, pid, pid, name);
}

/* Without a final slash. The folder lies below the sysroot, whether or not the user spelled that out. */
static struct str kernel_folder(const struct search_paths *paths)
{
	struct str folder = str_from(paths->kernel_dir ? paths->kernel_dir : USUAL_KERNEL_DIR);
	struct str sysroot = str_from(paths->sysroot), below = folder;
	str_strip_suffix(&sysroot, STR("/"));
	if (paths->kernel_dir && str_strip_prefix(&below, sysroot) && (!below.len || below.ptr[0] == '/'))
		folder = below;
	str_strip_suffix(&folder, STR("/"));
	return folder;
}

/* Old logs give only the names of the kernel's files, and new ones whole paths. */
static void map_kernel_file(struct pmclog_processes *processes, struct str path, uint64_t start)
{
	SCOPED(strbuf_deinit) struct strbuf moved = {0};
	if (processes->paths->kernel_dir || !str_starts_with(path, STR("/"))) {
		struct str prefix = kernel_folder(processes->paths);
		strbuf_printf(&moved, "%.*s/%.*s", STR_ARG(prefix), STR_ARG(str_basename(path)));
		path = strbuf_str(&moved);
	}
	map_file(processes, KERNEL_PID, path, PLACED_AT_BASE, start);
}

static void apply_map_in(struct pmclog_processes *processes, struct cursor *fields)
{
	int32_t pid = pmclog_mapping_pid(processes->log, fields);
	uint64_t start = pmclog_address(processes->log, fields);
	struct str path = cursor_text(fields, fields->left);
	if (!path.len)
		return;
	if (pid == KERNEL_PID) {
		map_kernel_file(processes, path, start);
		return;
	}
	/* The old layout names no processes, but the lowest mapping comes first, and is the program. */
	if (!processes->log->is_new && map_get(&processes->named_pids, (uint32_t)pid) == NO_ID)
		name_process(processes, pid, str_basename(path));
	map_file(processes, pid, path, PLACED_AT_TEXT, start);
}

static void apply_map_out(struct pmclog_processes *processes, struct cursor *fields)
{
	int32_t pid = pmclog_mapping_pid(processes->log, fields);
	uint64_t start = pmclog_address(processes->log, fields), end = pmclog_address(processes->log, fields);
	if (!fields->failed && start < end)
		resolver_unmap(processes->resolver, pid, start, end);
}

/* The runtime linker that a program asks for; empty if it is static or missing. */
static struct str linker_of(struct pmclog_processes *processes, struct str program)
{
	uint32_t id = strset_add(&processes->programs, program);
	if (id == processes->linker_of_program.len) {
		struct binary_request request = {.path = program, .machine = processes->log->machine};
		AUTO(binary_destroy) struct binary *binary = binary_create(processes->paths, &request);
		struct image *image = binary_image(binary);
		struct str section = image ? image_section_bytes(image, ".interp") : STR("");
		vec_push(&processes->linker_of_program,
			 strset_add(&processes->linkers, str_split(&section, '\0')));
	}
	return processes->linkers.items.data[processes->linker_of_program.data[id]];
}

struct exec {
	int32_t pid;
	uint64_t linker_address; /* its bias; or in older logs the first instruction, if there is a linker */
	uint64_t program_bias;	 /* which older logs lack */
	struct str path;
};

static struct exec read_exec(const struct pmclog *log, struct cursor *fields)
{
	struct exec exec = {.pid = (int32_t)cursor_u32(fields)};
	cursor_skip(fields, log->is_new ? sizeof(uint32_t) : 0); /* the counter */
	exec.linker_address = pmclog_address(log, fields);
	cursor_skip(fields, log->is_new ? 0 : sizeof(uint32_t)); /* the counter */
	if (log->major >= FIRST_MAJOR_WITH_BASES)
		exec.program_bias = pmclog_address(log, fields);
	exec.path = cursor_text(fields, fields->left);
	return exec;
}

static void apply_exec(struct pmclog_processes *processes, struct cursor *fields)
{
	struct exec exec = read_exec(processes->log, fields);
	if (!exec.path.len)
		return;
	resolver_exec(processes->resolver, exec.pid);
	name_process(processes, exec.pid, str_basename(exec.path));
	map_file(processes, exec.pid, exec.path, PLACED_AT_BIAS, exec.program_bias);
	struct str linker = linker_of(processes, exec.path);
	if (processes->log->major < FIRST_MAJOR_WITH_BASES) {
		if (linker.len)
			map_file(processes, exec.pid, linker, PLACED_AT_ENTRY, exec.linker_address);
	} else if (exec.linker_address) {
		map_file(processes, exec.pid, linker.len ? linker : STR(USUAL_LINKER), PLACED_AT_BIAS,
			 exec.linker_address);
	}
}

static void apply_fork(struct pmclog_processes *processes, struct cursor *fields)
{
	int32_t parent = (int32_t)cursor_u32(fields), child = (int32_t)cursor_u32(fields);
	if (fields->failed)
		return;
	map_number(&processes->named_pids, (uint32_t)child);
	resolver_fork(processes->resolver, parent, parent, child, child);
}

static void apply_exit(struct pmclog_processes *processes, struct cursor *fields)
{
	int32_t pid = (int32_t)cursor_u32(fields);
	if (!fields->failed)
		resolver_exit(processes->resolver, pid, pid);
}

static void apply_process_create(struct pmclog_processes *processes, struct cursor *fields)
{
	int32_t pid = (int32_t)cursor_u32(fields);
	cursor_u32(fields); /* flags */
	struct str name = cursor_text(fields, fields->left);
	if (name.len)
		name_process(processes, pid, name);
}

static void apply_thread_create(struct pmclog_processes *processes, struct cursor *fields)
{
	int32_t tid = (int32_t)cursor_u32(fields), pid = (int32_t)cursor_u32(fields);
	cursor_skip(fields, 2 * sizeof(uint32_t)); /* flags and padding */
	struct str name = cursor_text(fields, fields->left);
	if (name.len)
		resolver_rename(processes->resolver, pid, tid, name);
}

void pmclog_processes_apply(struct pmclog_processes *processes, struct pmclog_record *record)
{
	static void (*const handlers[])(struct pmclog_processes *, struct cursor *) = {
		[PMCLOG_MAP_IN] = apply_map_in,
		[PMCLOG_MAP_OUT] = apply_map_out,
		[PMCLOG_EXEC] = apply_exec,
		[PMCLOG_FORK] = apply_fork,
		[PMCLOG_SYSTEM_EXIT] = apply_exit,
		[PMCLOG_PROCESS_CREATE] = apply_process_create,
		[PMCLOG_THREAD_CREATE] = apply_thread_create,
	};
	if (record->type < ARRAY_LEN(handlers) && handlers[record->type])
		handlers[record->type](processes, &record->fields);
}
