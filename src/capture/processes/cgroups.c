#include "capture/processes/cgroups.h"

#include <fts.h>
#include <sys/stat.h>

enum { MOST_KNOWN_CGROUPS = 1 << 16 };

void cgroup_names_deinit(struct cgroup_names *names)
{
	strset_deinit(&names->paths);
	map_deinit(&names->by_id);
	*names = (struct cgroup_names){0};
}

/* A cgroup's id is the inode number of its folder. */
static void learn_all(struct cgroup_names *names)
{
	bool is_unified = access("/sys/fs/cgroup/cgroup.controllers", F_OK) == 0;
	char *root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/unified";
	FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	if (!walk)
		return;
	struct stat status;
	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info == FTS_D && stat(entry->fts_path, &status) == 0)
			*map_slot(&names->by_id, status.st_ino) = strset_add(
				&names->paths,
				entry->fts_level ? str_from(entry->fts_path + strlen(root)) : STR("/"));
	fts_close(walk);
}

struct str cgroup_names_find(struct cgroup_names *names, uint64_t id)
{
	if (map_get(&names->by_id, id) == NO_ID) {
		if (names->by_id.entries.len > MOST_KNOWN_CGROUPS)
			cgroup_names_deinit(names);
		*map_slot(&names->by_id, id) = strset_add(&names->paths, STR(""));
		learn_all(names);
	}
	return names->paths.items.data[map_get(&names->by_id, id)];
}

struct str cgroup_choose_path(struct str lines)
{
	static const struct str preferred[] = {STR(""), STR("name=systemd"), STR("perf_event"), STR("cpu")};
	struct str best = lines.len ? STR("/") : STR("");
	size_t best_rank = ARRAY_LEN(preferred);
	while (lines.len) {
		struct str path = str_split(&lines, '\n');
		str_split(&path, ':');
		struct str controllers = str_split(&path, ':'), controller = str_split(&controllers, ',');
		for (size_t rank = 0; rank < best_rank; rank++) {
			if (path.len > 1 && str_equal(controller, preferred[rank])) {
				best = path;
				best_rank = rank;
			}
		}
	}
	return best;
}

bool cgroup_is_within(struct str path, const char *folder)
{
	struct str wanted = str_from(folder);
	while (str_strip_suffix(&wanted, STR("/")))
		;
	for (const char *slash; path.len > 1 && (slash = str_find_last_char(path, '/'));
	     path = str_between(path.ptr, slash))
		if (str_ends_with(wanted, path))
			return true;
	return false;
}
