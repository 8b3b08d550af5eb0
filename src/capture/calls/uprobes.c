#include "capture/calls/uprobes.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "base/file_limit.h"
#include "base/privilege.h"
#include "capture/host/system.h"

enum { SPARE_FILES = 1024 };

/* The part of union bpf_attr that makes these links, which Debian 12's headers lack. */
struct link_request {
	uint32_t program, target, attach_type, flags;
	union {
		uint64_t cookie;
		struct {
			uint64_t path, offsets, counters, cookies;
			uint32_t count, many_flags;
			int32_t pid;
			uint32_t unused;
		};
	};
};

static int create_link(const struct link_request *request)
{
	return (int)syscall(SYS_bpf, BPF_LINK_CREATE, request, sizeof *request);
}

void uprobes_deinit(struct uprobes *uprobes)
{
	vec_foreach (fd, &uprobes->fds)
		close(*fd);
	vec_deinit(&uprobes->fds);
}

static bool keep(struct uprobes *uprobes, int fd)
{
	if (fd >= 0)
		vec_push(&uprobes->fds, fd);
	return fd >= 0;
}

static bool attach_many(struct uprobes *uprobes, const char *path, const u64_vec *offsets,
			const u64_vec *cookies, int32_t pid)
{
	struct link_request request = {.program = uprobes->program_for_many,
				       .attach_type = ATTACH_MANY_UPROBES};
	request.path = (uintptr_t)path;
	request.offsets = (uintptr_t)offsets->data;
	request.cookies = (uintptr_t)cookies->data;
	request.count = offsets->len;
	request.many_flags = uprobes->at_returns; /* BPF_F_UPROBE_MULTI_RETURN */
	request.unused = 0;
	/* Before Linux 6.10 a pid meant one thread. The fix also made a negative one invalid, not unknown. */
	request.pid = -1;
	if (pid && create_link(&request) < 0 && errno != EINVAL)
		return false;
	request.pid = pid;
	return keep(uprobes, create_link(&request));
}

static bool attach_one(struct uprobes *uprobes, const char *path, uint64_t offset, uint64_t cookie,
		       int32_t pid)
{
	struct perf_event_attr attr = {
		.size = sizeof attr,
		.type = read_number("/sys/bus/event_source/devices/uprobe/type", UINT32_MAX),
		.config = uprobes->at_returns, /* its first bit is "retprobe" */
		.uprobe_path = (uintptr_t)path,
		.probe_offset = offset};
	/* The program runs on all CPUs, whichever the event is for. */
	AUTO(close)
	int event = (int)syscall(SYS_perf_event_open, &attr, pid ? pid : -1, pid ? -1 : 0, -1,
				 PERF_FLAG_FD_CLOEXEC);
	struct link_request request = {.program = uprobes->program_for_one,
				       .target = event,
				       .attach_type = BPF_PERF_EVENT,
				       .path = 0};
	request.cookie = cookie;
	return event >= 0 && keep(uprobes, create_link(&request));
}

static uint64_t offset_of(const struct image *image, uint64_t address)
{
	vec_foreach (segment, &image->segments)
		if (address - segment->address < segment->file_size)
			return address - segment->address + segment->offset;
	return address;
}

static struct error *attach_all(struct uprobes *uprobes, const struct image *image, const struct map *probes,
				int32_t pid)
{
	/* This leads to the very file that was read, also in a container or after its removal. */
	AUTO(free) char *path = xasprintf("/proc/self/fd/%d", image->fd);
	AUTO_VEC u64_vec offsets = {0};
	AUTO_VEC u64_vec cookies = {0};
	vec_foreach (probe, &probes->entries) {
		vec_push(&offsets, offset_of(image, probe->key));
		vec_push(&cookies, probe->value);
	}
	raise_file_limit(uprobes->fds.len + offsets.len + SPARE_FILES);
	WITH_PRIVILEGE(TO_SAMPLE);
	if (attach_many(uprobes, path, &offsets, &cookies, pid))
		return NULL;
	for (size_t i = 0; i < offsets.len; i++)
		if (!attach_one(uprobes, path, offsets.data[i], cookies.data[i], pid))
			return error_errno("cannot probe %s at 0x%" PRIx64, image->name,
					   probes->entries.data[i].key);
	return NULL;
}

struct error *uprobes_attach(struct uprobes *uprobes, const struct image *image, const struct map *probes,
			     int32_t pid)
{
	if (!probes->entries.len)
		return NULL;
	/* The kernel looks at an instruction only once it is mapped, and after this call it would say
	 * nothing. */
	size_t size = image->opened.st_size;
	void *mapping = pid ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, image->fd, 0);
	struct error *err = attach_all(uprobes, image, probes, pid);
	if (mapping != MAP_FAILED)
		munmap(mapping, size);
	return err;
}
