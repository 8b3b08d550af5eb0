#include "capture/calls/probed_files.h"

#include <errno.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/privilege.h"
#include "capture/calls/command_files.h"
#include "capture/calls/function_code.h"
#include "capture/calls/protocol.h"
#include "capture/host/host_cpu.h"
#include "capture/host/system.h"
#include "capture/target/running.h"
#include "profile/heap.h"

enum { MOST_PROCESSES = 256, MOST_SITES = 4096 };

static bool is_system_library(struct str path)
{
	str_strip_prefix(&path, STR("/usr"));
	struct str name = str_basename(path), folder = str_head(path, path.len - name.len);
	bool is_system_folder =
		str_equal(folder, STR("/lib/")) || str_equal(folder, STR("/lib64/")) ||
		(str_starts_with(folder, STR("/lib/")) && str_ends_with(folder, STR("-linux-gnu/")));
	return is_system_folder && str_find(name, STR(".so"));
}

static struct probed_file *find_file(const struct probed_files *files, const struct image *image)
{
	vec_foreach (file, &files->each)
		if (file->device == image->opened.st_dev && file->inode == image->opened.st_ino)
			return file;
	return NULL;
}

/* A process may have ended by now. */
static struct error *attach_to_process(struct probed_files *files, const struct probed_file *file,
				       int32_t pid)
{
	AUTO(error_destroy)
	struct error *err = uprobes_attach(&files->uprobes, binary_image(file->binary), &file->probes, pid);
	return err && err->errnum != ESRCH ? TAKE(err) : NULL;
}

static struct error *attach(struct probed_files *files, const struct probed_file *file)
{
	if (!file->binary)
		return NULL;
	if (!file->is_installed)
		return uprobes_attach(&files->uprobes, binary_image(file->binary), &file->probes,
				      EVERY_PROCESS);
	vec_foreach (process, &files->processes.entries)
		TRY(attach_to_process(files, file, (int32_t)process->key));
	return NULL;
}

static struct error *plan_file(struct probed_files *files, const struct binary_request *request)
{
	WITHOUT_PRIVILEGE;
	AUTO(binary_destroy)
	struct binary *binary = binary_create(&files->recording->options->paths, request);
	const struct image *image = binary_image(binary);
	if (!image || image->fd < 0 || image->is_debug_only || image->machine != HOST_CPU.machine ||
	    find_file(files, image))
		return NULL;
	vec_push(&files->each, (struct probed_file){.device = image->opened.st_dev,
						    .inode = image->opened.st_ino,
						    .is_installed = is_system_library(request->path)});
	struct probed_file *file = &vec_last(&files->each);
	TRY(probe_search_binary(&files->search, binary, file->is_installed, &file->probes));
	vec_foreach (probe, &file->probes.entries)
		probe->value |= file->is_installed ? PROBE_PER_PROCESS : 0;
	if (file->probes.entries.len)
		file->binary = TAKE(binary);
	return NULL;
}

static struct error *plan_mapping(struct probed_files *files, const struct mapping_event *mapping)
{
	if (!str_starts_with(mapping->path, STR("/")) || str_starts_with(mapping->path, STR("//")) ||
	    str_starts_with(str_basename(mapping->path), STR(HEAP_LIBRARY_PREFIX)))
		return NULL;
	SCOPED(strbuf_deinit) struct strbuf identity = {0};
	strbuf_printf(&identity, "%.*s %" PRIu64, STR_ARG(mapping->path), mapping->inode);
	size_t known = files->mappings.items.len;
	if (strset_add(&files->mappings, strbuf_str(&identity)) < known)
		return NULL;
	return plan_file(files, &(struct binary_request){.path = mapping->path,
							 .pid = mapping->pid,
							 .start = mapping->start,
							 .end = mapping->start + mapping->size,
							 .inode = mapping->inode});
}

static struct error *plan_process(struct probed_files *files, int32_t pid)
{
	*map_slot(&files->processes, (uint32_t)pid) = true;
	SCOPED(strbuf_deinit) struct strbuf maps = {0};
	if (!read_text(&maps, "/proc/%d/maps", pid))
		return error_errno("cannot read the mappings of process %d", pid);
	for (struct str rest = strbuf_str(&maps); rest.len;) {
		struct mapping_event mapping = {.pid = pid};
		if (running_parse_mapping(str_split(&rest, '\n'), &mapping))
			TRY(plan_mapping(files, &mapping));
	}
	return NULL;
}

static struct error *plan_named_files(struct probed_files *files)
{
	WITHOUT_PRIVILEGE;
	const struct recorder_options *options = files->recording->options;
	SCOPED(strset_deinit) struct strset paths = {0};
	if (files->recording->target->kind == TARGET_COMMAND) {
		*map_slot(&files->processes, (uint32_t)options->command_pid) = true;
		command_list_files(options->command, &paths);
		if (!paths.items.len)
			return error_new("cannot run %s: no such program was found", options->command[0]);
	}
	vec_foreach (path, &options->calls_in)
		if (!command_add_file(*path, &paths))
			return error_new("--calls-in %s: not a program or library that can be read", *path);
	/* With a pid the file is kept open, which attaching needs. */
	vec_foreach (path, &paths.items)
		TRY(plan_file(files, &(struct binary_request){.path = *path, .pid = getpid()}));
	return NULL;
}

struct error *probed_files_open(struct probed_files *files, struct recording *recording)
{
	files->recording = recording;
	TRY(probe_search_init(&files->search, &HOST_CPU, &recording->options->calls));
	vec_foreach (process, &recording->target->processes)
		TRY(plan_process(files, process->pid));
	TRY(plan_named_files(files));
	TRY(probe_search_check(&files->search));
	vec_foreach (file, &files->each)
		TRY(attach(files, file));
	return NULL;
}

void probed_files_deinit(struct probed_files *files)
{
	uprobes_deinit(&files->uprobes);
	vec_foreach (file, &files->each) {
		binary_destroy(file->binary);
		map_deinit(&file->probes);
	}
	vec_deinit(&files->each);
	probe_search_deinit(&files->search);
	strset_deinit(&files->mappings);
	map_deinit(&files->processes);
	map_deinit(&files->site_index);
	vec_deinit(&files->sites);
}

void probed_files_add_mapping(struct probed_files *files, const struct mapping_event *mapping)
{
	struct builder *builder = files->recording->builder;
	size_t functions = files->search.functions;
	struct error *err = plan_mapping(files, mapping);
	if (!err && files->search.functions == functions)
		return;
	err = err ?: attach(files, &vec_last(&files->each));
	if (!err)
		builder_warn(
			builder,
			"%.*s was probed only after it had been loaded, so its first calls may be missing; "
			"name it with --calls-in",
			STR_ARG(mapping->path));
	builder_warn_error(builder, err, "its calls are missing");
}

void probed_files_add_child(struct probed_files *files, int32_t pid)
{
	files->has_late_processes = true;
	struct builder *builder = files->recording->builder;
	bool has_room = files->processes.entries.len < MOST_PROCESSES;
	if (has_room)
		*map_slot(&files->processes, (uint32_t)pid) = true;
	vec_foreach (file, &files->each) {
		if (!file->binary || !file->is_installed)
			continue;
		if (has_room)
			builder_warn_error(builder, attach_to_process(files, file, pid),
					   "a child's calls are missing");
		else
			builder_warn(builder,
				     "%s is probed in at most %d processes, so the calls of later ones are "
				     "missing",
				     binary_image(file->binary)->name, MOST_PROCESSES);
	}
}

/* The target chose the address, so it must follow a call, and is probed in that process alone. */
static struct return_site probe_site(struct probed_files *files, int32_t pid, uint64_t return_address)
{
	struct return_site site = {.probed_since = INT64_MAX};
	uint64_t address;
	struct binary *binary =
		resolver_find_binary(files->recording->resolver, pid, return_address, &address);
	struct image *image = binary ? binary_image(binary) : NULL;
	const struct cpu *cpu = &HOST_CPU;
	if (!image || image->fd < 0)
		return site;
	struct calls calls = cpu_calls_before(
		cpu, image_bytes_at(image, address - cpu->longest_call, cpu->longest_call), address);
	if (!calls.direct_length && !calls.indirect_length)
		return site;
	site.follows_direct_call = calls.direct_length && image_is_code(image, calls.target);
	uint64_t place = place_probe(cpu, image, address);
	const struct probed_file *file = find_file(files, image);
	uint32_t roles = file ? map_get(&file->probes, place) : NO_ID;
	if (roles != NO_ID && (roles & PROBE_RETURN_SITE))
		return (struct return_site){0, true};
	if (!place || files->uprobes.fds.len > MOST_SITES)
		return site;
	struct go_frame frame;
	SCOPED(map_deinit) struct map probes = {0};
	*map_slot(&probes, place) =
		PROBE_RETURN_SITE | (binary_go_frame(binary, place, &frame) ? PROBE_IN_GO : 0);
	AUTO(error_destroy) struct error *err = uprobes_attach(&files->uprobes, image, &probes, pid);
	if (!err)
		site.probed_since = recording_now(files->recording);
	return site;
}

struct return_site probed_files_add_site(struct probed_files *files, int32_t pid, uint32_t image,
					 uint64_t address)
{
	uint32_t number = map_number(&files->site_index, hash_pair(address, id_pair((uint32_t)pid, image)));
	if (number == files->sites.len)
		vec_push(&files->sites, probe_site(files, pid, address));
	return files->sites.data[number];
}
