#include "capture/events/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/mount.h>
#include <sys/syscall.h>

#include "capture/host/system.h"

int tracefs_open(void)
{
	if (access("/sys/kernel/tracing/events", X_OK) == 0)
		return open("/sys/kernel/tracing", O_PATH | O_CLOEXEC);
	AUTO(close) int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
}

bool tracefs_match(int tracefs, struct str pattern, struct strset *names)
{
	struct str event = pattern, group = str_split(&event, ':');
	errno = ENOENT;
	if (!event.len || str_find_char(pattern, '/'))
		return false;
	AUTO(free) char *folder = xasprintf("/proc/self/fd/%d/events/", tracefs);
	AUTO(free) char *path = xasprintf("%s%.*s/%.*s/id", folder, STR_ARG(group), STR_ARG(event));
	if (faccessat(tracefs, "events", X_OK, AT_EACCESS) < 0)
		return false;
	SCOPED(globfree) glob_t found = {0};
	glob(path, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct str rest = str_from(found.gl_pathv[i] + strlen(folder));
		group = str_split(&rest, '/');
		event = str_split(&rest, '/');
		AUTO(free) char *name = xasprintf("%.*s:%.*s", STR_ARG(group), STR_ARG(event));
		strset_add(names, str_from(name));
	}
	errno = ENOENT;
	return found.gl_pathc;
}

bool tracefs_read(int tracefs, struct str name, const char *file, struct strbuf *text)
{
	struct str group = str_split(&name, ':');
	return read_text(text, "/proc/self/fd/%d/events/%.*s/%.*s/%s", tracefs, STR_ARG(group), STR_ARG(name),
			 file);
}

/* The lines are like "p:GROUP/EVENT /bin/bash:0x4245c0". */
static bool is_defined_in(int tracefs, const char *file, const char *definition)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	read_text(&text, "/proc/self/fd/%d/%s", tracefs, file);
	return str_find(strbuf_str(&text), str_from(definition));
}

enum tracepoint_kind tracefs_kind(int tracefs, struct str name)
{
	struct str group = str_split(&name, ':');
	AUTO(free) char *definition = xasprintf(":%.*s/%.*s ", STR_ARG(group), STR_ARG(name));
	if (is_defined_in(tracefs, "uprobe_events", definition) ||
	    is_defined_in(tracefs, "kprobe_events", definition))
		return TRACEPOINT_PROBE;
	bool is_special = str_equal(group, STR("ftrace")) || str_equal(group, STR("synthetic")) ||
			  is_defined_in(tracefs, "dynamic_events", definition);
	return is_special ? TRACEPOINT_WITHOUT_BPF : TRACEPOINT_STATIC;
}
