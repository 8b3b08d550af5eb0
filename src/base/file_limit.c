#include "base/file_limit.h"

#include <sys/resource.h>

uint64_t raise_file_limit(uint64_t wanted)
{
	struct rlimit limit = {0};
	getrlimit(RLIMIT_NOFILE, &limit);
	if (wanted > limit.rlim_max && setrlimit(RLIMIT_NOFILE, &(struct rlimit){wanted, wanted}) == 0)
		return wanted;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_max;
}
