/* Which Linux this is, and the faults that follow from that. */
#pragma once

#include <stdbool.h>
#include <sys/utsname.h>

#include "base/str.h"

struct kernel_version {
	unsigned major, minor, patch;
};

/* The upstream version. Debian's and Ubuntu's releases always have patch level 0, and give the real one in
 * `uname -v` and in /proc/version_signature, which is `signature` and may be empty. */
struct kernel_version kernel_version_parse(const struct utsname *names, struct str signature);
struct kernel_version kernel_version_running(void);

/* Whether bpf_probe_read_user() in an interrupt can freeze the machine. Since Linux 5.19, hardened user
 * copies take vmap_area_lock, which the interrupted code may hold. Commit d319f344561d fixed that
 * in 6.4, 6.3.10 and 6.1.36. */
bool kernel_can_freeze_on_user_reads(struct kernel_version version);
