#include "binary/locate/locate.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/process_memory.h"
#include "binary/locate/search.h"

#define MAX_VDSO_BYTES (32 << 10)

/* A new file often gets the inode of the one that it replaces. A change in the future is another host's
 * clock. */
static bool has_changed_since(const struct image *image, int64_t time)
{
	int64_t changed = image->opened.st_ctim.tv_sec * NS_PER_SECOND + image->opened.st_ctim.tv_nsec;
	return changed > time && changed <= clock_ns(CLOCK_REALTIME);
}

static bool is_on_overlay(const struct image *image)
{
	struct statfs system;
	return fstatfs(image->fd, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC;
}

static bool is_mapped_file(const struct search *search, const struct image *image)
{
	const struct binary_request *request = search->context;
	if (request->mapped_at && has_changed_since(image, request->mapped_at))
		return false;
	if (!request->inode || !image->opened.st_ino || image->opened.st_ino == request->inode)
		return true;
	/* For a file of an overlay, the kernel may have given a layer's own inode. Then the path must do. */
	bool was_at_path = str_equal(request->path, str_from(search->locator->path));
	return request->mapped_at && was_at_path && search->locator->view.has_root && is_on_overlay(image);
}

static struct error *check_binary(const struct search *search, struct image *image)
{
	const struct binary_request *request = search->context;
	bool is_32_bit_guest = (request->machine == EM_X86_64 && image->machine == EM_386) ||
			       (request->machine == EM_AARCH64 && image->machine == EM_ARM);
	if (request->machine && image->machine != request->machine && !is_32_bit_guest &&
	    !search->build_id.len)
		return error_new("%s is for another kind of CPU, so it is not used", image->name);
	if (request->pid > 0 && !search->build_id.len && !is_mapped_file(search, image))
		return error_new("%s was replaced after it was loaded, so it is not used", image->name);
	return image->segments.len ? NULL
				   : error_new("%s: damaged ELF file: it has no segments", image->name);
}

/* The links in /proc lead to the very file that was mapped, even if it has been deleted since. */
static void try_live_process(struct search *search, const struct binary_request *request)
{
	if (!search->build_id.len && !request->inode)
		return;
	struct binary_request at_any_time = *request;
	at_any_time.mapped_at = 0;
	search->context = &at_any_time;
	search_path(search, &process_links,
		    xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, request->pid, request->start,
			      request->end));
	search_path(search, &process_links, xasprintf("/proc/%d/exe", request->pid));
	search->context = request;
	error_destroy(TAKE(search->refusal)); /* the process may have moved on to another program */
	if (search->found) {
		free(search->found->name);
		search->found->name = xstrdup(search->locator->path);
	}
}

static void try_own_vdso(struct search *search, const struct binary_request *request)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	bool is_32_bit_process = request->end && request->end <= UINT32_MAX;
	if (!header || (is_32_bit_process && request->pid <= 0))
		return;
	struct str bytes = {(const char *)header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
	char copy[MAX_VDSO_BYTES];
	if (is_32_bit_process) { /* it has another */
		ssize_t size = read_process_memory(request->pid, request->start, copy,
						   MIN(request->end - request->start, sizeof copy));
		bytes = (struct str){copy, (size_t)MAX(size, 0)};
	}
	struct image *image = NULL;
	error_destroy(image_from_memory(bytes, "[vdso]", &image));
	if (image)
		search_image(search, image);
	error_destroy(TAKE(search->refusal)); /* a recording from another kernel is nothing to warn of */
}

/*
 * The process went before its rights could be read, and its file is not open to everybody. The kernel gave
 * that path without links. What is there now is opened only as its owner could, and only if it can prove to
 * be the file that was mapped.
 */
static void try_as_owner(struct search *search, const struct binary_request *request)
{
	struct stat status;
	const char *path = search->locator->path;
	if (search->found || (!search->build_id.len && !request->inode) || lstat(path, &status) < 0)
		return;
	struct file_view view = {0};
	file_view_act_as_owner(&view, &status);
	view.refuses_links = true;
	search_path(search, &view, xstrdup(path));
}

struct image *locate_binary(struct locator *locator, const struct binary_request *request,
			    struct error **refusal)
{
	struct search search = {locator, request->build_id, check_binary, request, NULL, NULL};
	bool has_gone = request->pid > 0 && !file_view_of_process(&locator->view, request->pid);
	bool lacks_user = has_gone && !file_view_knows_user(&locator->view);
	bool is_vdso = strcmp(locator->path, "[vdso]") == 0;
	if (is_vdso) {
		try_own_vdso(&search, request);
	} else {
		if (request->pid > 0)
			try_live_process(&search, request);
		search_recorded_path(&search, xstrdup(locator->path));
		if (lacks_user)
			try_as_owner(&search, request);
		search_debug_dirs(&search, str_from(locator->path), "");
	}
	locator->view.refuses_links = false; /* debug files are often reached through links */
	search_build_id_trees(&search, "", is_vdso ? "/vdso" : "/elf");
	if (search.found) {
		error_destroy(TAKE(search.refusal));
		if (lacks_user)
			file_view_act_as_owner(&locator->view, &search.found->opened);
		locator->build_id.len = 0;
		strbuf_add(&locator->build_id, search.found->build_id);
	}
	*refusal = search.refusal;
	return search.found;
}
