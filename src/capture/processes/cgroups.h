/* The paths of cgroups, as /proc/PID/cgroup gives them. Zero-initialized is empty. */
#pragma once

#include "base/map.h"
#include "base/strbuf.h"
#include "base/strset.h"

struct cgroup_names {
	struct strset paths;
	struct map by_id;
};

void cgroup_names_deinit(struct cgroup_names *names);
/* The path of a cgroup of version 2; empty if it has gone. An id that is new costs a walk of the hierarchy.
 */
struct str cgroup_names_find(struct cgroup_names *names, uint64_t id);

/* Chooses from the lines of /proc/PID/cgroup: that of version 2, or one of version 1 that says more than "/".
 */
struct str cgroup_choose_path(struct str lines);
/* Whether the cgroup is the one in this folder, or below it. */
bool cgroup_is_within(struct str path, const char *folder);
