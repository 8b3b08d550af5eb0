#include "capture/target/caller.h"

#include <grp.h>
#include <nss.h>
#include <pwd.h>

#include "base/str.h"

static bool id_from_environment(const char *variable, uint32_t *id)
{
	uint64_t value;
	if (!str_to_u64(str_from(getenv(variable)), &value) || value >= UINT32_MAX)
		return false;
	*id = (uint32_t)value;
	return true;
}

void caller_init(struct caller *caller)
{
	*caller = (struct caller){0};
	if (CAIRN_PORTABLE) { /* the system's other sources are libraries, made for its own C library */
		__nss_configure_lookup("passwd", "files");
		__nss_configure_lookup("group", "files");
		__nss_configure_lookup("initgroups", "files");
	}
	caller->used_sudo = getuid() == 0 && id_from_environment("SUDO_UID", &caller->uid) &&
			    caller->uid != 0 && id_from_environment("SUDO_GID", &caller->gid);
	const struct passwd *account = caller->used_sudo ? getpwuid(caller->uid) : NULL;
	if (!account)
		return;
	caller->name = xstrdup(account->pw_name);
	caller->home = xstrdup(account->pw_dir);
	int count = 1;
	do
		vec_resize(&caller->groups, count, 0);
	while (getgrouplist(caller->name, caller->gid, caller->groups.data, &count) < 0);
	caller->groups.len = count;
}

void caller_deinit(struct caller *caller)
{
	free(caller->name);
	free(caller->home);
	vec_deinit(&caller->groups);
}

/* -1 leaves the real and saved ids as they are. */
static struct error *take_identity(const struct caller *caller, uid_t real_uid, gid_t real_gid)
{
	if (caller->used_sudo && (setgroups(caller->groups.len, caller->groups.data) < 0 ||
				  setresgid(real_gid, caller->gid, real_gid) < 0 ||
				  setresuid(real_uid, caller->uid, real_uid) < 0))
		return error_errno("cannot act as user %u, who ran sudo", caller->uid);
	return NULL;
}

struct error *caller_enter(const struct caller *caller)
{
	return take_identity(caller, -1, -1);
}

/* If this fails, what needs root fails later with its own message. */
void caller_leave(const struct caller *caller)
{
	if (caller->used_sudo && seteuid(0) == 0)
		(void)!setegid(getgid());
}

struct error *caller_become(const struct caller *caller)
{
	if (caller->name) {
		setenv("HOME", caller->home, true);
		setenv("USER", caller->name, true);
		setenv("LOGNAME", caller->name, true);
	}
	return take_identity(caller, caller->uid, caller->gid);
}
