#include "capture/stream/crowding.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/str.h"
#include "capture/host/permissions.h"

#define CHECK_INTERVAL_NS (15 * NS_PER_MS)

enum { RAISED_NICENESS = -15, CROWD_PER_CPU = 32 };

void crowding_init(struct crowding *crowding)
{
	*crowding = (struct crowding){
		.thread = gettid(),
		.niceness = getpriority(PRIO_PROCESS, gettid()),
		.crowd = CROWD_PER_CPU * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN),
		.loadavg = has_capability(CAP_SYS_NICE) ? open("/proc/loadavg", O_RDONLY | O_CLOEXEC) : -1};
}

static void set_raised(struct crowding *crowding, bool is_raised)
{
	if (is_raised != crowding->is_raised)
		setpriority(PRIO_PROCESS, crowding->thread,
			    is_raised ? MIN(RAISED_NICENESS, crowding->niceness) : crowding->niceness);
	crowding->is_raised = is_raised;
}

void crowding_deinit(struct crowding *crowding)
{
	set_raised(crowding, false);
	close_at_exit(&crowding->loadavg);
}

/* "0.20 0.18 0.12 RUNNABLE/80 11206" */
void crowding_check(struct crowding *crowding)
{
	if (crowding->loadavg < 0 || monotonic_ns() < crowding->next_check)
		return;
	crowding->next_check = monotonic_ns() + CHECK_INTERVAL_NS;
	char text[128];
	ssize_t size = pread(crowding->loadavg, text, sizeof text, 0);
	struct str rest = {text, size > 0 ? size : 0}, head = str_split(&rest, '/');
	const char *space = str_find_last_char(head, ' ');
	uint64_t runnable;
	if (space && str_to_u64(str_between(space + 1, str_end(head)), &runnable))
		set_raised(crowding, runnable > crowding->crowd);
}
