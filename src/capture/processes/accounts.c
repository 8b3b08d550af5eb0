#include "capture/processes/accounts.h"

#include <sys/resource.h>

#include "base/clock.h"
#include "capture/host/process_stat.h"
#include "capture/host/system.h"

#define NS_PER_US 1000

static void add_split(struct cpu_account *account, int64_t user_ns, int64_t kernel_ns)
{
	account->total_ns += user_ns + kernel_ns;
	account->user_ns += user_ns;
	account->kernel_ns += kernel_ns;
}

void account_add_processes(struct cpu_account *account, const id_vec *pids)
{
	vec_foreach (pid, pids) {
		struct process_stat stat;
		clockid_t clock;
		struct timespec own;
		if (!process_stat_read((int32_t)*pid, &stat) ||
		    clock_getcpuclockid((pid_t)*pid, &clock) != 0 || clock_gettime(clock, &own) < 0)
			continue;
		account->total_ns += own.tv_sec * NS_PER_SECOND + own.tv_nsec;
		account->user_ns += stat.user_ns;
		account->kernel_ns += stat.kernel_ns;
		add_split(account, stat.children_user_ns, stat.children_kernel_ns);
	}
}

static int64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * NS_PER_US;
}

void account_add_own_children(struct cpu_account *account)
{
	struct rusage usage;
	if (getrusage(RUSAGE_CHILDREN, &usage) == 0)
		add_split(account, timeval_ns(usage.ru_utime), timeval_ns(usage.ru_stime));
}

void account_add_cgroup(struct cpu_account *account, const char *folder)
{
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	int64_t user_us, kernel_us;
	if (read_text(&text, "%s/cpu.stat", folder) &&
	    str_to_i64(text_field(strbuf_str(&text), STR("user_usec")), &user_us) &&
	    str_to_i64(text_field(strbuf_str(&text), STR("system_usec")), &kernel_us))
		add_split(account, user_us * NS_PER_US, kernel_us * NS_PER_US);
}
