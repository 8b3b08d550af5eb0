#include "capture/events/event_encoding.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "base/library.h"
#include "capture/host/permissions.h"
#include "capture/host/system.h"
#include "resolve/perf/event_names.h"

static bool encode_generic(const char *name, struct perf_event_attr *attr)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (strcmp(name, event->name) == 0) {
			attr->type = event->type;
			attr->config = event->config;
			return true;
		}
	}
	return false;
}

/* perf's form for a model-specific code: r1a8. */
static bool encode_raw(const char *name, struct perf_event_attr *attr)
{
	uint64_t config;
	if (name[0] != 'r' || !str_to_hex(str_from(name + 1), &config))
		return false;
	attr->type = PERF_TYPE_RAW;
	attr->config = config;
	return true;
}

/* The mounted tracefs, or else a mount of it that is attached nowhere and ends with its descriptor. */
static int open_tracefs(void)
{
	if (access("/sys/kernel/tracing/events", X_OK) == 0)
		return open("/sys/kernel/tracing", O_PATH | O_CLOEXEC);
	AUTO(close) int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
}

/* False with errno. */
static bool encode_tracepoint(const char *name, struct perf_event_attr *attr)
{
	struct str event = str_from(name), group = str_split(&event, ':');
	errno = ENOENT;
	if (!event.len || event.ptr[0] == ':' || strchr(name, '/'))
		return false;
	AUTO(close) int tracefs = open_tracefs();
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	uint64_t id;
	if (tracefs < 0 ||
	    !read_text(&text, "/proc/self/fd/%d/events/%.*s/%.*s/id", tracefs, STR_ARG(group),
		       STR_ARG(event)) ||
	    !str_to_u64(str_trim(strbuf_str(&text)), &id))
		return false;
	attr->type = PERF_TYPE_TRACEPOINT;
	attr->config = id;
	return true;
}

struct libpfm {
	__typeof__(pfm_initialize) *initialize;
	__typeof__(pfm_get_os_event_encoding) *encode;
	__typeof__(pfm_terminate) *terminate;
};

static const struct library_function libpfm_functions[] = {
	LINKED_FUNCTION(pfm_initialize, struct libpfm, initialize),
	LINKED_FUNCTION(pfm_get_os_event_encoding, struct libpfm, encode),
	LINKED_FUNCTION(pfm_terminate, struct libpfm, terminate),
};

static bool encode_with_libpfm(const struct libpfm *pfm, const char *name, struct perf_event_attr *attr)
{
	pfm_perf_encode_arg_t encoding = {.attr = &(struct perf_event_attr){0}, .size = sizeof encoding};
	bool known = pfm->initialize() == PFM_SUCCESS &&
		     pfm->encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) == PFM_SUCCESS;
	pfm->terminate();
	attr->type = encoding.attr->type;
	attr->config = encoding.attr->config;
	attr->config1 = encoding.attr->config1;
	attr->config2 = encoding.attr->config2;
	return known;
}

struct error *event_name_encode(const char *name, struct perf_event_attr *attr)
{
	if (encode_generic(name, attr) || encode_raw(name, attr) || encode_tracepoint(name, attr))
		return NULL;
	bool refused = is_refusal(errno);
	struct libpfm pfm;
	TRY(error_wrap(library_load("libpfm.so.4", libpfm_functions, ARRAY_LEN(libpfm_functions), &pfm),
		       "looking up the event '%s'", name));
	if (encode_with_libpfm(&pfm, name, attr))
		return NULL;
	if (refused)
		return error_new("no permission to look for the tracepoint '%s', which needs root:\n  sudo "
				 "cairn record -e %s ...",
				 name, name);
	return error_usage("unknown event '%s'; 'cairn doctor' lists the common events that work here, and "
			   "tracepoints are named as in sched:sched_switch",
			   name);
}
