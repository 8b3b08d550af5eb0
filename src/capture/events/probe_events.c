#include "capture/events/probe_events.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>

#include "base/privilege.h"
#include "binary/elf/symtab.h"
#include "capture/events/tracefs.h"

#define GROUP_PREFIX "cairn_" /* then the recorder's pid */

bool is_probe_event(struct str name)
{
	return str_starts_with(name, STR("uprobe:")) || str_starts_with(name, STR("kprobe:"));
}

/* Without O_APPEND, opening the file would remove everybody's definitions. False with errno. */
static bool send_command(int tracefs, const char *file, const char *command)
{
	AUTO(close) int fd = openat(tracefs, file, O_WRONLY | O_APPEND | O_CLOEXEC);
	return fd >= 0 && write(fd, command, strlen(command)) >= 0;
}

static void undefine(int tracefs, struct str tracepoint)
{
	struct str group = str_split(&tracepoint, ':');
	AUTO(free) char *command = xasprintf("-:%.*s/%.*s\n", STR_ARG(group), STR_ARG(tracepoint));
	send_command(tracefs, str_starts_with(tracepoint, STR("k")) ? "kprobe_events" : "uprobe_events",
		     command);
}

/* The kernel refuses to remove one that is in use. */
static void remove_abandoned(int tracefs)
{
	SCOPED(strset_deinit) struct strset names = {0};
	tracefs_match(tracefs, STR(GROUP_PREFIX "*:[uk]probe_*"), &names);
	vec_foreach (name, &names.items) {
		struct str rest = str_skip(*name, strlen(GROUP_PREFIX));
		uint64_t pid;
		if (str_to_u64(str_split(&rest, ':'), &pid) && pid <= INT32_MAX && kill((pid_t)pid, 0) < 0 &&
		    errno == ESRCH)
			undefine(tracefs, *name);
	}
}

static bool find_address(struct image *image, struct str function, uint64_t *address)
{
	if (str_starts_with(function, STR("0x")))
		return str_to_hex(function, address);
	SCOPED(symtab_deinit) struct symtab symtab = {0};
	symtab_add(&symtab, image, SHT_SYMTAB);
	symtab_add(&symtab, image, SHT_DYNSYM);
	symtab_seal(&symtab);
	vec_foreach (symbol, &symtab.symbols) {
		*address = symbol->address;
		if (str_equal(str_from(symbol->name), function))
			return true;
	}
	return false;
}

static struct error *find_offset(int fd, const char *path, struct str function, uint64_t *offset)
{
	WITHOUT_PRIVILEGE;
	AUTO(image_destroy) struct image *image = NULL;
	TRY(image_from_fd(fcntl(fd, F_DUPFD_CLOEXEC, 0), path, IMAGE_COPIED, &image));
	uint64_t address;
	if (!find_address(image, function, &address))
		return error_new(
			"%s has no symbol '%.*s'; give the name as nm shows it, or an address such as 0x1130",
			path, STR_ARG(function));
	vec_foreach (segment, &image->segments) {
		*offset = address - segment->address + segment->offset;
		if (segment->executable && address - segment->address < segment->file_size)
			return NULL;
	}
	return error_new("%.*s is not in the code of %s", STR_ARG(function), path);
}

static struct error *define_uprobe(int tracefs, const char *head, struct str place)
{
	const char *colon = str_find_last_char(place, ':');
	if (!colon)
		return error_usage("a uprobe is given as uprobe:FILE:FUNCTION");
	AUTO(free) char *path = xstrndup(place.ptr, colon - place.ptr);
	AUTO(close) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return error_errno("cannot read %s", path);
	uint64_t offset = 0;
	TRY(find_offset(fd, path, str_between(colon + 1, str_end(place)), &offset));
	AUTO(free) char *command = xasprintf("%s /proc/self/fd/%d:0x%" PRIx64 "\n", head, fd, offset);
	if (send_command(tracefs, "uprobe_events", command))
		return NULL;
	return errno == ENOENT ? error_new("this kernel has no uprobes (CONFIG_UPROBE_EVENTS)")
			       : error_errno("cannot define a uprobe");
}

static struct error *define_kprobe(int tracefs, const char *head, struct str function)
{
	if (faccessat(tracefs, "kprobe_events", F_OK, 0) < 0)
		return error_new("this kernel has no kprobes (CONFIG_KPROBE_EVENTS)");
	if (!function.len || str_find_char(function, '\n'))
		return error_usage("a kprobe is given as kprobe:FUNCTION");
	AUTO(free) char *command = xasprintf("%s %.*s\n", head, STR_ARG(function));
	return send_command(tracefs, "kprobe_events", command)
		       ? NULL
		       : error_errno("the kernel has no function %.*s that can be probed", STR_ARG(function));
}

struct error *probe_event_define(int tracefs, struct str name, char **tracepoint)
{
	static unsigned defined;
	remove_abandoned(tracefs);
	struct str kind = str_split(&name, ':');
	AUTO(free) char *own = xasprintf(GROUP_PREFIX "%d:%.*s_%u", getpid(), STR_ARG(kind), ++defined);
	AUTO(free) char *head = xasprintf("p:" GROUP_PREFIX "%d/%s", getpid(), strchr(own, ':') + 1);
	TRY(str_equal(kind, STR("uprobe")) ? define_uprobe(tracefs, head, name)
					   : define_kprobe(tracefs, head, name));
	*tracepoint = TAKE(own);
	return NULL;
}

void probe_event_remove(char *tracepoint)
{
	AUTO(close) int tracefs = tracepoint ? tracefs_open() : -1;
	if (tracefs >= 0)
		undefine(tracefs, str_from(tracepoint));
	free(tracepoint);
}
