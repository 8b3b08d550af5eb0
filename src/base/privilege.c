#include "base/privilege.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/capability.h>

#define BIT(capability) (UINT64_C(1) << (capability))

DEFINE_AUTO(cap_free, cap_t)

/* Beside those of the manual's setcap command, the ones that older kernels ask for in their place. */
static const uint64_t needs[] = {
	[TO_SAMPLE] = BIT(CAP_PERFMON) | BIT(CAP_BPF) | BIT(CAP_IPC_LOCK) | BIT(CAP_SYS_PTRACE) |
		      BIT(CAP_SYS_ADMIN) | BIT(CAP_SYS_RESOURCE) | BIT(CAP_SYS_NICE) |
		      BIT(CAP_DAC_READ_SEARCH),
	[TO_INSPECT_PROCESSES] = BIT(CAP_SYS_PTRACE) | BIT(CAP_CHECKPOINT_RESTORE),
	[TO_NAME_KERNEL_CODE] = BIT(CAP_SYSLOG),
};

static _Thread_local uint64_t switched_on;

static bool has_file_capabilities(void)
{
	return getauxval(AT_SECURE) && getuid() != 0;
}

static cap_t own_sets(void)
{
	cap_t sets = cap_get_proc();
	if (!sets)
		alloc_failed();
	return sets;
}

static bool is_in(cap_t sets, cap_flag_t set, cap_value_t capability)
{
	cap_flag_value_t value = CAP_CLEAR;
	cap_get_flag(sets, capability, set, &value);
	return value == CAP_SET;
}

static void switch_to(uint64_t wanted)
{
	int errnum = errno;
	AUTO(cap_free) cap_t sets = own_sets();
	cap_clear_flag(sets, CAP_EFFECTIVE);
	for (cap_value_t capability = 0; capability <= CAP_LAST_CAP; capability++)
		if ((wanted & BIT(capability)) && is_in(sets, CAP_PERMITTED, capability))
			cap_set_flag(sets, CAP_EFFECTIVE, 1, &capability, CAP_SET);
	/* Going on with more than was asked for is no choice. */
	if (cap_set_proc(sets) < 0)
		abort();
	switched_on = wanted;
	errno = errnum;
}

void privilege_lower(void)
{
	if (has_file_capabilities())
		switch_to(0);
}

struct error *privilege_give_up(void)
{
	return has_file_capabilities() ? privilege_drop_all() : NULL;
}

struct error *privilege_drop_all(void)
{
	AUTO(cap_free) cap_t none = own_sets();
	cap_clear(none);
	return cap_set_proc(none) < 0 ? error_errno("cannot drop capabilities") : NULL;
}

bool privilege_includes(int capability)
{
	AUTO(cap_free) cap_t sets = own_sets();
	return is_in(sets, has_file_capabilities() ? CAP_PERMITTED : CAP_EFFECTIVE, capability);
}

uint64_t privilege_begin(enum purpose purpose)
{
	uint64_t before = switched_on;
	if (has_file_capabilities() && (needs[purpose] & ~before))
		switch_to(before | needs[purpose]);
	return before;
}

uint64_t privilege_suspend(void)
{
	uint64_t before = switched_on;
	if (before)
		switch_to(0);
	return before;
}

void privilege_end(const uint64_t *before)
{
	if (switched_on != *before)
		switch_to(*before);
}
