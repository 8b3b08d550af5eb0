#include "capture/host/permissions.h"

#include <errno.h>
#include <linux/capability.h>

#include "base/privilege.h"
#include "base/text.h"
#include "capture/host/system.h"

bool has_capability(int capability)
{
	bool is_part_of_admin = capability == CAP_BPF || capability == CAP_PERFMON;
	return privilege_includes(capability) || (is_part_of_admin && privilege_includes(CAP_SYS_ADMIN));
}

int perf_event_paranoid(void)
{
	return (int)read_number("/proc/sys/kernel/perf_event_paranoid", PARANOIA_FOR_USER);
}

bool is_refusal(int errnum)
{
	return errnum == EACCES || errnum == EPERM;
}

/* Adds the commands that grant the permission, each on a line of its own. */
static void permissions_add_remedy(struct strbuf *text, enum paranoia needed)
{
	AUTO(free) char *program = realpath("/proc/self/exe", NULL);
	SCOPED(strbuf_deinit) struct strbuf quoted = {0};
	text_add_shell(&quoted, str_from(program ? program : "cairn"));
	strbuf_printf(text, "\n  sudo %s record ...", strbuf_cstr(&quoted));
	strbuf_printf(text,
		      "\n  sudo setcap cap_perfmon,cap_bpf,cap_sys_ptrace,cap_syslog,cap_ipc_lock+ep %s",
		      strbuf_cstr(&quoted));
	int paranoid = perf_event_paranoid();
	/* Debian's and Ubuntu's kernels then accept only CAP_SYS_ADMIN, which is too much to hand out. */
	if (paranoid > PARANOIA_FOR_USER)
		strbuf_printf(text, " && sudo sysctl kernel.perf_event_paranoid=%d", PARANOIA_FOR_USER);
	if (needed != PARANOIA_IRRELEVANT && paranoid > (int)needed)
		strbuf_printf(text, "\n  sudo sysctl kernel.perf_event_paranoid=%d    # it is %d now", needed,
			      paranoid);
	/* Then it is a seccomp filter or a user namespace that refuses. */
	if (geteuid() == 0 || (needed != PARANOIA_IRRELEVANT && paranoid <= (int)needed)) {
		strbuf_printf(text,
			      "\n  docker run --cap-add PERFMON --cap-add BPF --cap-add SYS_PTRACE ...    "
			      "# in a container");
		if (paranoid > PARANOIA_FOR_USER)
			strbuf_printf(text, ", with kernel.perf_event_paranoid=%d on its host",
				      PARANOIA_FOR_USER);
	}
}

struct error *permission_error(enum paranoia needed, const char *doing, ...)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	va_list args;
	va_start(args, doing);
	strbuf_vprintf(&text, doing, args);
	va_end(args);
	strbuf_add(&text, STR("; any one of these grants it:"));
	permissions_add_remedy(&text, needed);
	struct error *err = error_new("no permission to %s", strbuf_cstr(&text));
	err->errnum = EPERM;
	return err;
}

struct error *cpus_permission_error(void)
{
	return permission_error(PARANOIA_FOR_CPUS, "record whole CPUs or a cgroup");
}
