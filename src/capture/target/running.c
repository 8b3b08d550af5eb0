#include "capture/target/running.h"

#include <errno.h>
#include <sys/sysmacros.h>

#include "base/process_memory.h"
#include "capture/host/host_cpu.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"

enum { SLEEPER_STACK_BYTES = 256 << 10 }; /* the rest of a deeper stack is joined */

/* "55d0c0a00000-55d0c0a21000 r-xp 00004000 fe:01 1835021   /usr/bin/cat" */
bool running_parse_mapping(struct str line, struct mapping_event *mapping)
{
	struct str range = str_next_word(&line), rights = str_next_word(&line);
	struct str offset = str_next_word(&line), device = str_next_word(&line);
	uint64_t end, major, minor;
	if (!str_find_char(rights, 'x') || !str_to_hex(str_split(&range, '-'), &mapping->start) ||
	    !str_to_hex(range, &end) || !str_to_hex(offset, &mapping->offset) ||
	    !str_to_hex(str_split(&device, ':'), &major) || !str_to_hex(device, &minor) ||
	    !str_to_u64(str_next_word(&line), &mapping->inode))
		return false;
	mapping->size = end - mapping->start;
	mapping->device = makedev(major, minor);
	mapping->path = str_trim(line).len ? str_trim(line) : STR("//anon");
	return true;
}

static void describe_mappings(int32_t pid, struct str maps, struct resolver *resolver)
{
	struct mapping_event mapping = {.pid = pid};
	/* Each exec moves the vDSO. What is known of the program before must go, its command line too. */
	for (struct str rest = maps; rest.len;)
		if (running_parse_mapping(str_split(&rest, '\n'), &mapping) &&
		    str_equal(mapping.path, STR("[vdso]")) && !resolver_has_mapping(resolver, &mapping))
			resolver_exec(resolver, pid);
	for (struct str rest = maps; rest.len;)
		if (running_parse_mapping(str_split(&rest, '\n'), &mapping) &&
		    !resolver_has_mapping(resolver, &mapping))
			resolver_map(resolver, &mapping);
}

bool running_describe(int32_t pid, struct resolver *resolver, struct threads *threads)
{
	AUTO_VEC id_vec tids = {0};
	SCOPED(strbuf_deinit) struct strbuf name = {0}, maps = {0};
	bool refused = false;
	list_threads(pid, &tids);
	vec_foreach (tid, &tids) {
		if (!read_text(&name, "/proc/%d/task/%u/comm", pid, *tid))
			continue;
		const struct live_thread *known = threads_find(threads, (int32_t)*tid);
		if (!known || known->pid != pid) {
			threads_start(threads, pid, (int32_t)*tid);
			if (*tid != (uint32_t)pid)
				resolver_fork(resolver, pid, pid, pid, (int32_t)*tid);
		}
		resolver_rename(resolver, pid, (int32_t)*tid, str_head(strbuf_str(&name), name.len - 1));
		/* A main thread that has ended shows no mappings, but the others do. */
		if (!maps.len && !refused && !read_text(&maps, "/proc/%d/task/%u/maps", pid, *tid))
			refused = is_refusal(errno);
	}
	describe_mappings(pid, strbuf_str(&maps), resolver);
	return !refused;
}

/* The line ends with the stack pointer and the pc, unless it is "running". */
static bool read_sleeper_registers(int32_t pid, int32_t tid, uint64_t *sp, uint64_t *pc)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	*sp = *pc = 0;
	read_text(&text, "/proc/%d/task/%d/syscall", pid, tid);
	struct str rest = strbuf_str(&text);
	str_next_word(&rest);
	for (uint64_t value; str_to_hex(str_next_word(&rest), &value); *pc = value)
		*sp = *pc;
	return *sp && *pc;
}

struct record *running_sample_sleeper(int32_t pid, int32_t tid)
{
	uint64_t sp, pc;
	if (!read_sleeper_registers(pid, tid, &sp, &pc))
		return NULL;
	/* The read stops where the stack's mapping does. */
	AUTO(free) char *bytes = xmalloc(SLEEPER_STACK_BYTES);
	ssize_t size = read_process_memory(tid, sp, bytes, SLEEPER_STACK_BYTES);
	struct record *record = record_create(0, 1, size > 0 ? size : 0);
	if (size > 0)
		record_add_stack(record, sp, (struct str){bytes, size});
	record->pid = pid;
	record->tid = tid;
	record->cpu = NO_CPU;
	const struct cpu *cpu = &HOST_CPU;
	struct snapshot *snapshot = &record->snapshot;
	snapshot->pc = snapshot->registers[cpu->program_counter] = pc;
	snapshot->registers[cpu->stack_pointer] = sp;
	snapshot->known = UINT64_C(1) << cpu->program_counter | UINT64_C(1) << cpu->stack_pointer;
	snapshot->is_32_bit = cpu->narrow && (sp | pc) <= UINT32_MAX;
	snapshot->may_join = true;
	return record;
}
