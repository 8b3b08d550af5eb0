#include "capture/bpf/engine.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "capture/bpf/protocol.h"
#include "capture/bpf/reassembly.h"
#include "capture/bpf/ring_progress.h"
#include "capture/host/kernel_version.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"
#include "capture/perf/rings/rings.h"
#include "sampler.skel.h"

#define FIRST_PID_NAMESPACE 0xeffffffc /* PROC_PID_INIT_INO */
#define MEMBER_BYTES (WIRE_MEMBER_WORDS * sizeof(uint64_t))
#define POSITIONS_BYTES (2 * (size_t)getpagesize())
#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

enum {
	FIRST_REACH_BYTES = 256 << 10,
	LEAST_RING_BYTES = 4 << 20,
	MOST_RING_BYTES = 16 << 20,
	ALL_RINGS_BYTES = 128 << 20
};

struct cpu_ring {
	int fd;
	struct ring_buffer *reader;
	uint64_t *positions; /* a page that starts with the reader's, and one with the writers' */
	struct ring_progress progress;
	struct reassembly reassembly;
	struct record_batch *batch; /* during a read, */
	size_t bytes_read;	    /* as is this */
};

struct bpf_engine {
	struct sampler *program;
	VEC(struct cpu_ring) rings;
	size_t ring_bytes;
	struct wire_state *state;
	uint64_t *members;
	writer_vec writers;
};

static struct error *check_support(void)
{
	if (!has_capability(CAP_BPF) || !has_capability(CAP_PERFMON)) {
		struct error *err = error_new("it needs root, or CAP_BPF and CAP_PERFMON");
		err->errnum = EPERM;
		return err;
	}
	struct kernel_version version = kernel_version_running();
	if (version.major < 5 || (version.major == 5 && version.minor < 17))
		return error_new("it needs Linux 5.17 or later");
	if (kernel_can_freeze_on_user_reads(version))
		return error_new(
			"Linux %u.%u.%u can freeze when BPF reads a stack in an interrupt (fixed in 6.1.36, "
			"6.3.10 and 6.4)",
			version.major, version.minor, version.patch);
	if (access(KERNEL_BTF, R_OK) < 0)
		return error_new("this kernel has no BTF (" KERNEL_BTF "; CONFIG_DEBUG_INFO_BTF)");
	return NULL;
}

static uint32_t own_pid_namespace(void)
{
	struct stat status;
	bool nested = stat("/proc/self/ns/pid", &status) == 0 && status.st_ino != FIRST_PID_NAMESPACE;
	return nested ? (uint32_t)status.st_ino : 0;
}

static struct error *load_program(struct bpf_engine *engine, const struct bpf_engine_options *options)
{
	struct sampler *program = engine->program = sampler__open();
	if (!program)
		return error_errno("cannot open the BPF program");
	program->rodata_shared->settings =
		(struct wire_settings){.ring_bytes = engine->ring_bytes,
				       .pid_namespace = own_pid_namespace(),
				       .copies_arguments = options->copies_arguments,
				       .has_members = options->has_members};
	vec_push(&engine->writers, options->source);
	bpf_map__set_max_entries(program->maps.rings, vec_last(options->cpus) + 1);
	bpf_program__set_autoload(program->progs.on_tracepoint, options->has_tracepoints);
	bpf_program__set_autoload(program->progs.on_probe, options->has_probes);
	bpf_program__set_autoload(program->progs.on_thread_exit, options->has_members);
	bpf_program__set_autoload(program->progs.on_fork, options->has_members);
	if (sampler__load(program) < 0)
		return error_errno(errno == EPERM ? "the kernel refuses BPF programs"
						  : "the kernel rejects the BPF program");
	engine->state = &program->data_shared->state;
	void *members = mmap(NULL, MEMBER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
			     bpf_map__fd(program->maps.members), 0);
	if (members == MAP_FAILED)
		return error_errno("cannot map a BPF map");
	engine->members = members;
	engine->state->paused = true;
	engine->state->reach = FIRST_REACH_BYTES;
	return sampler__attach(program) < 0 ? error_errno("cannot follow processes with BPF") : NULL;
}

/* Sections of variables are maps too, and only those that say so are shared. */
static bool is_shared(const struct bpf_map *map)
{
	return !bpf_map__is_internal(map) || str_ends_with(str_from(bpf_map__name(map)), STR(".shared"));
}

struct error *bpf_engine_load(struct bpf_engine *engine, struct bpf_object_skeleton *skeleton,
			      const struct event_source *source)
{
	struct bpf_map *map;
	bpf_object__for_each_map(map, *skeleton->obj)
	{
		int fd = is_shared(map) ? bpf_engine_map(engine, bpf_map__name(map)) : -1;
		if (fd >= 0 && bpf_map__reuse_fd(map, fd) < 0)
			return error_errno("cannot share the BPF map %s", bpf_map__name(map));
	}
	uint32_t writer = vec_push(&engine->writers, source);
	map = bpf_object__find_map_by_name(*skeleton->obj, ".rodata.writer");
	if (!map || bpf_map__set_initial_value(map, &writer, sizeof writer) < 0 ||
	    bpf_object__load_skeleton(skeleton) < 0)
		return error_errno("the kernel rejects the BPF program %s", skeleton->name);
	return NULL;
}

int bpf_engine_map(const struct bpf_engine *engine, const char *name)
{
	const struct bpf_map *map = bpf_object__find_map_by_name(engine->program->obj, name);
	return map ? bpf_map__fd(map) : -1;
}

/* libbpf reads on for as long as entries come, and meanwhile no other ring is read and no record handled. A
 * ring's size covers all that it held when the read began. */
static int read_entry(void *context, void *entry, size_t size)
{
	struct cpu_ring *ring = context;
	reassembly_add(&ring->reassembly, (struct str){entry, size}, ring->batch);
	ring->bytes_read += size;
	return ring->bytes_read < ring->reassembly.most_bytes ? 0 : -EAGAIN;
}

/* A ring for each CPU: an interrupt that finds a shared ring locked would have to drop its sample. */
static struct error *add_ring(struct bpf_engine *engine, uint32_t cpu)
{
	int fd = bpf_map_create(BPF_MAP_TYPE_RINGBUF, "cairn_ring", 0, 0, engine->ring_bytes, NULL);
	if (fd < 0)
		return error_errno("cannot make a BPF ring");
	vec_push(&engine->rings, (struct cpu_ring){.fd = fd,
						   .reassembly = {.writers = &engine->writers,
								  .most_bytes = engine->ring_bytes}});
	struct cpu_ring *ring = &vec_last(&engine->rings);
	ring->reader = ring_buffer__new(fd, read_entry, ring, NULL);
	void *positions = mmap(NULL, POSITIONS_BYTES, PROT_READ, MAP_SHARED, fd, 0);
	ring->positions = positions == MAP_FAILED ? NULL : positions;
	if (!ring->reader || !ring->positions ||
	    bpf_map_update_elem(bpf_map__fd(engine->program->maps.rings), &cpu, &fd, BPF_ANY) < 0)
		return error_errno("cannot map a BPF ring");
	return NULL;
}

struct error *bpf_engine_create(const struct bpf_engine_options *options, struct bpf_engine **result)
{
	TRY(check_support());
	libbpf_set_print(NULL);
	AUTO(bpf_engine_destroy) struct bpf_engine *engine = xcalloc(1, sizeof *engine);
	engine->ring_bytes =
		ring_size_between(ALL_RINGS_BYTES / options->cpus->len, LEAST_RING_BYTES, MOST_RING_BYTES);
	TRY(load_program(engine, options));
	vec_reserve(&engine->rings, options->cpus->len); /* the readers keep pointers to them */
	vec_foreach (cpu, options->cpus)
		TRY(add_ring(engine, *cpu));
	*result = TAKE(engine);
	return NULL;
}

void bpf_engine_destroy(struct bpf_engine *engine)
{
	if (!engine)
		return;
	vec_foreach (ring, &engine->rings) {
		ring_buffer__free(ring->reader);
		if (ring->positions)
			munmap(ring->positions, POSITIONS_BYTES);
		close(ring->fd);
		reassembly_deinit(&ring->reassembly);
	}
	vec_deinit(&engine->rings);
	vec_deinit(&engine->writers);
	if (engine->members)
		munmap(engine->members, MEMBER_BYTES);
	sampler__destroy(engine->program);
	free(engine);
}

int bpf_engine_program(const struct bpf_engine *engine, enum sampler_program which)
{
	const struct sampler *program = engine->program;
	return bpf_program__fd(which == PROGRAM_FOR_PROBES	  ? program->progs.on_probe
			       : which == PROGRAM_FOR_TRACEPOINTS ? program->progs.on_tracepoint
								  : program->progs.on_sample);
}

void bpf_engine_set_paused(struct bpf_engine *engine, bool paused)
{
	if (!paused)
		engine->state->resumed_at = (uint64_t)(monotonic_ns() - time_namespace_offset());
	__atomic_store_n(&engine->state->paused, paused, __ATOMIC_RELAXED);
}

void bpf_engine_add_member(struct bpf_engine *engine, int32_t pid)
{
	__atomic_or_fetch(&engine->members[pid / 64 % WIRE_MEMBER_WORDS], UINT64_C(1) << pid % 64,
			  __ATOMIC_RELAXED);
}

void bpf_engine_reach_beyond(struct bpf_engine *engine, uint64_t reach)
{
	engine->state->reach = MAX(engine->state->reach, MIN(4 * reach, engine->ring_bytes / 2));
}

uint64_t bpf_engine_lost(const struct bpf_engine *engine)
{
	return __atomic_load_n(&engine->state->lost, __ATOMIC_RELAXED);
}

uint64_t bpf_engine_ended_ns(const struct bpf_engine *engine)
{
	return __atomic_load_n(&engine->state->ended_ns, __ATOMIC_RELAXED);
}

uint64_t bpf_engine_skipped_ticks(const struct bpf_engine *engine)
{
	return __atomic_load_n(&engine->state->skipped, __ATOMIC_RELAXED);
}

static uint64_t recursion_misses(int program)
{
	struct bpf_prog_info info = {0};
	uint32_t size = sizeof info;
	return program >= 0 && bpf_obj_get_info_by_fd(program, &info, &size) == 0 ? info.recursion_misses : 0;
}

uint64_t bpf_engine_skipped_hits(const struct bpf_engine *engine)
{
	return recursion_misses(bpf_engine_program(engine, PROGRAM_FOR_TRACEPOINTS)) +
	       recursion_misses(bpf_engine_program(engine, PROGRAM_FOR_PROBES));
}

void bpf_engine_list_fds(const struct bpf_engine *engine, fd_vec *fds)
{
	vec_foreach (ring, &engine->rings)
		vec_push(fds, ring_buffer__epoll_fd(ring->reader));
}

void bpf_engine_read(struct bpf_engine *engine, struct record_batch *batch)
{
	int64_t now = batch->horizon;
	vec_foreach (ring, &engine->rings) {
		ring->batch = batch;
		ring->bytes_read = 0;
		uint64_t written =
			__atomic_load_n(&ring->positions[getpagesize() / sizeof written], __ATOMIC_ACQUIRE);
		ring_buffer__consume(ring->reader);
		int64_t complete_until =
			ring_progress_update(&ring->progress, now, written, ring->positions[0]);
		batch->horizon = MIN(batch->horizon, complete_until);
	}
}
